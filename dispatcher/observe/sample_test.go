package observe

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sluice-operator/sluice/flinkclient"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
)

func TestAVertexIsMeasuredByTheSubtasksThatRun(t *testing.T) {
	// Three subtasks report, each of which has been busy for all of its 10 s.
	var asked string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked = r.URL.Query().Get("subtasks")
		var entries []map[string]any
		for name := range strings.SplitSeq(r.URL.Query().Get("get"), ",") {
			each := map[string]float64{busyTime: 10_000, busyLately: 1000, recordsIn: 100}[name]
			entries = append(entries, map[string]any{"id": name, "min": each, "max": each, "avg": each, "sum": 3 * each})
		}
		_ = json.NewEncoder(w).Encode(entries)
	}))
	defer server.Close()
	client, vertex := flinkclient.New(server.URL, server.Client()), model.Vertex{ID: "v", Parallelism: 6, Inputs: []model.Edge{{}}}

	var got samples.Counters
	if readCounters(t.Context(), client, "job", vertex, new(samples.Series).Running(vertex), samples.Source{}, &got) || asked != "0-5" {
		t.Errorf("the metrics of three of the subtasks %s pass for those of all", asked)
	}
	series := samples.Series{Unfinished: map[string][]int32{"v": {0, 1, 4}}}
	complete := readCounters(t.Context(), client, "job", vertex, series.Running(vertex), samples.Source{}, &got)
	if want := (samples.Counters{Age: 10, Busy: 5, In: 300, Most: 2}); !complete || got != want || asked != "0-1,4-4" {
		t.Errorf("the subtasks %s give %+v (complete: %t), want %+v", asked, got, complete, want)
	}
}
