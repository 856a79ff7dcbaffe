package main

// guards are lines that the promises rest on, each with what is left when it is taken out.
var guards = []struct{ name, file, with, without string }{
	{
		"the conditional write of the status", "store/status.go",
		"	written, err := s.Resources.SetStatus(",
		"	if now, err := s.Resources.Get(ctx, s.Dialect.Kind(), r.Namespace, r.Name); err == nil {\n r = now\n }\n written, err := s.Resources.SetStatus(",
	},
	{"the recorded job id", "dispatcher/call.go", "JobID: effect.JobID, ", ""},
	{"the fence before a rollback", "functions/rollingbackjob.go", "pending := withdraw(target); pending != nil", "pending := withdraw(target); false"},
	{"the removal of a lost job's pods", "functions/fence.go", "pending := t.awaitRemoval(v.Cluster); pending != nil", "pending := t.awaitRemoval(v.Cluster); false"},
	{"the search for a checkpoint that was never seen", "functions/findstate.go", "case job.Left != nil, t.state.Restore != nil,", "case job.Left != nil, job.End == model.EndLost, t.state.Restore != nil,"},
	{"the wait for Flink's cached statistics", "functions/track.go", "t.since(job.EndedAt) < t.spec.Timing.StatisticsLag", "false"},
	{"the anchor against foreground deletion", "internal/children/provision.go", "append(child.GetOwnerReferences(), anchor)", "append(child.GetOwnerReferences(), anchor)[:1]"},
}
