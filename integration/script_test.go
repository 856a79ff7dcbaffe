//go:build integration

package integration

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

const asScript = `{"spec": {"jarName": null, "entryClass": null, "programArgs": null, "flinkConfig": {"sluice.sql.config-map": "queries/job.sql"}}}`

// scriptFile has a SQL job and the ConfigMap with its script.
func (s *scene) scriptFile(script string) string {
	job := s.manifest("ledger", asScript)
	file := filepath.Join(s.TempDir(), "job.yaml")
	s.must(os.WriteFile(file, fmt.Appendf(nil, "%s\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: queries}, data: {job.sql: %q}}\n", job, script), 0o600))
	return file
}

func TestDiffReadsAScriptFromTheFilesAndTheCluster(t *testing.T) {
	s := newScene(t)
	const script = "USE shop;\nINSERT INTO totals\nSELECT 1;\n"
	s.kubectlApply(s.scriptFile(script))
	s.says(1, "diff -f "+s.scriptFile(script[:len(script)-3]+"2;\n"), `because  spec.flinkConfig["sluice.sql"], from line 3: "SELECT 1;" → "SELECT 2;"`)
	s.says(1, "diff -f "+s.scriptFile("-- Totals.\n"+script), `changes  spec.flinkConfig["sluice.sql"], from line 1: "" → "-- Totals."`)
	s.says(1, "diff -f "+s.scriptFile("\ufeffUSE shop;\r\nINSERT INTO totals\r\nSELECT 2;\r\n"), `from line 3: "SELECT 1;" → "SELECT 2;"`)
	s.says(1, "validate -f "+s.scriptFile(script+"SET 'a"), "line 4, column 5: this string is never closed")
	s.says(0, "validate -f "+s.manifestFile(asScript), "apart from its script")

	_, err := shared.run(s.Context(), "", "kubectl", "delete", "-n", s.namespace, "configmap", "queries")
	s.must(err)
	s.start()
	s.says(1, "wait ledger", "names the ConfigMap queries, which does not exist")
	s.kubectlApply(s.scriptFile("SET 'a"))
	s.says(1, "wait ledger", "this string is never closed")
}
