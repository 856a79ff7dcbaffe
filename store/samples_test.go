package store_test

import (
	"testing"
	"time"

	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/samples"
	"github.com/sluice-operator/sluice/store"
)

func TestSamples(t *testing.T) {
	server, storeOf := open(t)
	stored, ref := store.Samples{Redis: storeOf("sluice")}, model.Ref{Kind: "Kind", Namespace: "team", Name: "orders"}
	for at := range int64(samples.ChartLength + 5) {
		report := samples.Report{Advice: model.Advice{Verdict: model.Balanced}, Chart: []samples.Point{{At: at}}}
		if err := stored.Save(t.Context(), ref, &samples.Series{Owner: "uid", Run: "run"}, report); err != nil {
			t.Fatal(err)
		}
	}
	report, err := stored.Report(t.Context(), ref)
	if err != nil || report.Advice.Verdict != model.Balanced || len(report.Chart) != samples.ChartLength || report.Chart[0].At != 5 {
		t.Fatalf("got %+v and %v", report, err)
	}
	if reports, err := stored.Reports(t.Context(), model.Ref{Name: "other"}, ref); err != nil || reports[0] != nil || reports[1] == nil {
		t.Errorf("got %v and %v", reports, err)
	}
	for owner, want := range map[string]string{"uid": "run", "a later resource of that name": ""} {
		if series, err := stored.Series(t.Context(), ref, owner); err != nil || series.Run != want {
			t.Errorf("%s gets %+v and %v", owner, series, err)
		}
	}
	if server.FastForward(72 * time.Hour); len(server.Keys()) > 0 {
		t.Errorf("%v outlive their resource", server.Keys())
	}
}
