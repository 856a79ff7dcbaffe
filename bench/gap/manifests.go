package main

import (
	"bytes"
	_ "embed" // for the templates
	"fmt"
	"maps"
	"strconv"
	"strings"
	"text/template"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/flinkconf"
	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/ledger"
)

//go:embed manifests.tmpl
var templateText string

var templates = template.Must(template.New("").Funcs(template.FuncMap{"join": strings.Join, "apacheVersion": apacheVersion}).Parse(templateText))

func apacheVersion(version string) string {
	return "v" + strings.ReplaceAll(flinkconf.ParseVersion(version).String(), ".", "_")
}

// program returns a version of the job. Versions differ in their note, whose file shows when main() was last entered.
func (r row) program(version int) flinkclient.Program {
	args := []string{"--ledger", "/data/" + ledgerFile, "--note", fmt.Sprint("v", version)}
	if r.change == misfitState && version > 0 {
		args = append(args, "--uid", "other")
	}
	if r.ballastMiB > 0 {
		args = append(args, "--ballast-mib", strconv.Itoa(r.ballastMiB))
	}
	program := flinkclient.Program{Jar: ledger.Jar, EntryClass: ledger.Class, Args: args, Parallelism: 1}
	if r.change == missingClass && version > 0 {
		program.EntryClass = fmt.Sprint(missing, version)
	}
	return program
}

const tablesJar = "ledger-tables.jar"

// script is the job in SQL. Versions differ in their filter.
const script = `SET 'execution.buffer-timeout' = '5 ms';
CREATE TABLE numbers (n BIGINT) WITH ('connector' = 'numbers');
CREATE TABLE counts (id BIGINT, total BIGINT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'blackhole');
CREATE TEMPORARY FUNCTION append_to AS '` + ledger.TablesClass + `$Append';
INSERT INTO counts SELECT SIGN(n), append_to('/data/` + ledgerFile + `', COUNT(*)) FROM numbers WHERE n > -%d GROUP BY SIGN(n);`

func (r row) settings() map[string]string {
	settings := map[string]string{
		"execution.checkpointing.interval":      "5s",
		"execution.checkpointing.dir":           "file:///data/checkpoints",
		"execution.checkpointing.savepoint-dir": "file:///data/savepoints",
	}
	if r.restore {
		settings["sluice.preflight"] = "restore"
	}
	if (r.restore || r.overlap) && r.kind != application {
		settings["sluice.rollout"] = "overlap"
	}
	if r.ballastMiB > 0 {
		settings["state.backend.type"], settings[flinkconf.TimerServiceKey] = "rocksdb", "ROCKSDB"
		settings["execution.checkpointing.incremental"] = "true"
	}
	if r.way.isBare() && r.kind == application {
		settings["web.submit.enable"] = "true" // Sluice otherwise gives the jar a name that only it knows.
	}
	if r.forSt {
		settings["state.backend.type"], settings["state.backend.forst.sync.enforce-local"] = "forst", "false"
		settings["execution.state-recovery.claim-mode"] = "CLAIM"
	}
	if r.way == spotifyDefaults {
		// That operator hides the image's own settings.
		settings["env.java.opts.all"] = "--add-opens=java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED"
	}
	if r.way.isLyft() || r.way == spotifyDefaults || r.way == apacheDefaults {
		// Sluice sets this by default. It shortens a cluster's start.
		settings["cluster.registration.error-delay"] = "500"
	}
	return settings
}

// manifest returns a version of the job as a resource whose pods see the folder as /data.
func (r row) manifest(version int, folder string, more map[string]string) ([]byte, error) {
	settings := r.settings()
	maps.Copy(settings, more)
	if r.sql {
		settings["sluice.sql"], settings["sluice.jars"] = fmt.Sprintf(script, version), "local:///data/"+tablesJar
	}
	image, plugins := lab.Image(r.flink), ""
	if r.onS3 {
		image, plugins = lab.KafkaJobImage(r.flink), "flink-s3-fs-hadoop-"+r.flink+".jar"
	}
	var text bytes.Buffer
	err := templates.ExecuteTemplate(&text, r.kind, struct {
		Image, Plugins, Flink, Data string
		Program                     flinkclient.Program
		Settings                    map[string]string
		Submitter, LastState, SQL   bool
	}{image, plugins, r.flink, folder, r.program(version), settings, r.way == spotifyDefaults, r.handOver == byCheckpoint, r.sql})
	return text.Bytes(), err
}
