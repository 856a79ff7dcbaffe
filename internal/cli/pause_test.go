package cli

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestAPauseOfTheWholeClusterFailsIfAKindIsOutOfSight(t *testing.T) {
	cmd := Command()
	cmd.SetArgs([]string{"pause", "-A", "--kubeconfig", standIn(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/flinkclusters") {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, "{}")
	})})
	cmd.SetErr(io.Discard)
	if err := cmd.Execute(); fmt.Sprint(err) != "not paused: any FlinkCluster" {
		t.Error(err)
	}
}
