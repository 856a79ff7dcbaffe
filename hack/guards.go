package main

const gateFolder = "functions/internal/restore/"

// guards are lines that the promises rest on, each with what is left when it is taken out.
var guards = []struct{ name, file, with, without string }{
	{
		"the conditional write of the status", "store/status.go",
		"	written, err := s.Resources.SetStatus(",
		"	if now, err := s.Resources.Get(ctx, s.Dialect.Kind(), r.Namespace, r.Name); err == nil {\n r = now\n }\n written, err := s.Resources.SetStatus(",
	},
	{"the recorded job id", "dispatcher/effects/submit.go", "JobID: effect.JobID, ", ""},
	{"the fence before a rollback", "functions/application/rollingbackjob.go", "pending := fence(c, target); pending != nil", "pending := fence(c, target); false"},
	{"the removal of a lost job's pods", "functions/internal/jobs/fence.go", "pending := clusters.AwaitRemoval(c, v.Cluster); pending != nil", "pending := clusters.AwaitRemoval(c, v.Cluster); false"},
	{"the search for a checkpoint that was never seen", gateFolder + "finalstate.go", "case e.Search == nil:\n\t\treturn nil,", "case e.Search == nil:\n\t\treturn new(job.Newest()),"},
	{"the wait for Flink's cached statistics", "functions/internal/jobs/track.go", "c.Since(job.EndedAt) < inspect.StatisticsLag(c, v)", "false"},
	{"the anchor against foreground deletion", "internal/children/anchor.go", "append(child.GetOwnerReferences(), anchor)", "append(child.GetOwnerReferences(), anchor)[:1]"},

	{"the stall when state cannot be found", gateFolder + "choose.go", "case p.AllowEmpty || p.Mode == model.UpgradeStateless:", "case true:"},
	{"the record of a deleted resource", gateFolder + "choose.go", "case earlier == nil:", "case true:"},
	{"the rule that a default is no consent", gateFolder + "choose.go", "case f.Policy.Mode == model.UpgradeStateless &&", "case (f.Policy.Mode == model.UpgradeStateless || f.Policy.Mode == model.UpgradeModeUnset) &&"},
	{"the stall of a rollback that may lack state", gateFolder + "choose.go", "if f.Unclaimed {", "if false {"},
	{"the check of a requested path", gateFolder + "live.go", "&& !f.Checked &&", "&& false &&"},
	{"the savepoint before a rewind", gateFolder + "live.go", "owesSavepoint := ", "owesSavepoint := false && "},
	{"the consent to a fallback", gateFolder + "live.go", "case healthy && !asked:", "case false:"},
	{"the fresh checkpoint of a fallback", gateFolder + "live.go", "&& !fresh &&", "&& !fresh && false &&"},
	{"the preference for a checkpoint over a savepoint that stopped nothing", gateFolder + "finalstate.go", "&& stopped &&", "&& (stopped || true) &&"},
	{"the memory of spent values", "functions/internal/triggers/nonces.go", "s.Used.Has(kind, *asked)", "false"},
	{"the end of a request that is taken back", "functions/internal/triggers/nonces.go", "\tobserveWithdrawal(c, spec.Nonces)\n", "\n"},
	{"the checkpoints in a job's health", "functions/internal/inspect/diagnosis.go", "diagnoseCheckpoints(c, v), ", ""},
	{"the Warning Event of a loss", "functions/internal/gate/choose.go", "c.Warn(engine.ReasonStateDropped,", "c.Inform(engine.ReasonStateDropped,"},
}
