//go:build integration

package integration

import (
	"context"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic/fake"
	clienttesting "k8s.io/client-go/testing"

	"github.com/sluice-operator/sluice/internal/history"
	"github.com/sluice-operator/sluice/internal/kube"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/ui"
	"github.com/sluice-operator/sluice/internal/view"
)

const markup = `<img src=x onerror=alert(1)><i>text</i>`

func (s *scene) listed(namespace, name string, phase model.Phase, reason string) *unstructured.Unstructured {
	var object unstructured.Unstructured
	s.must(object.UnmarshalJSON(fmt.Appendf(nil, `{"apiVersion": %q, "kind": %q, "metadata": {"namespace": %q, "name": %q},
		"status": {"sluice": {"phase": %q, "since": "2020-01-01T00:00:00Z", "reason": %q, "health": {"health": "Healthy"}}}}`,
		kind.GroupVersion(), kind.Kind, namespace, name, phase, reason)))
	return &object
}

// serveStandIns serves a dashboard without a cluster or a history, as 2,000 resources would slow every other test down.
func (s *scene) serveStandIns(resources ...runtime.Object) (address string, changes *watch.RaceFreeFakeWatcher) {
	leases := coordinationv1.SchemeGroupVersion.WithResource("leases")
	cluster := fake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(),
		map[schema.GroupVersionResource]string{kind.Resource(): kind.Kind + "List", leases: "LeaseList"}, resources...)
	cluster.PrependReactor("list", leases.Resource, func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, apierrors.NewForbidden(leases.GroupResource(), "", nil)
	})
	changes = watch.NewRaceFreeFake()
	s.Cleanup(changes.Stop)
	cluster.PrependWatchReactor("*", clienttesting.DefaultWatchReactor(changes, nil))
	fleet, err := ui.Watch(s.Context(), cluster, []kube.Kind{kind}, "")
	s.must(err)
	server := httptest.NewServer(ui.Server{Fleet: fleet, History: markupHistory{}, Describe: func(context.Context, model.Ref) (view.Detail, error) {
		reported := time.Now().Add(-time.Minute)
		summary := view.Summary{Health: model.Stalled, Reason: markup, ReportedAt: reported, CheckpointAt: reported.Add(-4 * time.Second)}
		return view.Detail{Summary: summary, Warnings: []string{markup}}, nil
	}, DescribeAutoscaler: func(context.Context, model.Ref) (*view.Autoscaler, error) {
		vertex := view.Vertex{VertexLoad: model.VertexLoad{Vertex: model.Vertex{ID: "v", Name: markup, Parallelism: 1}}, Recommended: 1}
		return &view.Autoscaler{Verdict: model.Limited, Reason: markup, Vertices: []view.Vertex{vertex}}, nil
	}}.Handler())
	s.Cleanup(server.Close)
	return server.URL, changes
}

func TestTheDashboardFiltersALargeFleetAndKeepsTextAsText(t *testing.T) {
	s := newScene(t)
	resource := func(number int, phase model.Phase, reason string) *unstructured.Unstructured {
		return s.listed(fmt.Sprintf("team-%d", number%10), fmt.Sprintf("app-%04d", number), phase, reason)
	}
	var resources []runtime.Object
	for number := range 2000 {
		resources = append(resources, resource(number, model.Running, "the job runs"))
	}
	address, changes := s.serveStandIns(resources...)

	b := s.startBrowser()
	b.visit(address)
	b.awaitText("#count", "2,000 of 2,000, the first 100 shown")
	b.press("/")
	b.enter("TEAM-7 app-19")
	b.awaitCount("#rows tr", 10)
	b.press("ArrowDown")

	changes.Delete(resource(1917, model.Running, ""))
	changes.Modify(resource(1997, model.DeployFailed, markup))
	b.awaitText("#count", "<9 of 1,999>")
	b.awaitText("#rows tr", markup)
	b.awaitText("#rows a:focus", "app-1907")

	b.press("/")
	b.press("Enter")
	for _, place := range []string{"#summary", "#summary .wide", ".bars", ".marks .error", "#advice .verdict"} {
		b.awaitText(place, markup)
	}
	b.awaitText("#advice .graph", "<img src=x") // A box has room for only the start of a name.
	b.awaitCount("main img, main i", 0)
}

func TestD2D3D7TheDashboardCanBeReadAndSearched(t *testing.T) {
	const long, cause = "payments-reconciliation-stream-prod-", "revision 1a2b3c4d failed: java.sql.SQLException: the connection pool of the orders database is exhausted"
	s := newScene(t)
	address, changes := s.serveStandIns(
		s.listed("shop", "orders", model.Running, "the job runs"), s.listed("shop", "orders-backfill", model.DeployFailed, cause),
		s.listed("pay", long+"eu", model.Running, "the job runs"), s.listed("pay", long+"us", model.Running, "the job runs"))
	b := s.startBrowser()
	b.visit(address)
	b.awaitCount("#rows tr", 4)
	for _, width := range []int{390, 1280} {
		b.resize(width)
		b.await(fmt.Sprintf(`[...document.querySelectorAll("#rows :is(td, a, .badge, .cause)")].filter(e =>
			e.getBoundingClientRect().right > %d || e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 1).length`, width), "<0>")
		b.screenshot(fmt.Sprint("fleet-", width))
	}

	b.await(`getSelection().selectAllChildren(document.querySelector("#rows .cause"))`, "")
	changes.Modify(s.listed("shop", "orders-backfill", model.Failed, cause))
	b.awaitText("#rows td:nth-child(3)", "<Failed")
	b.await("getSelection()", "exhausted")

	// More than the six connections that a browser has for a host.
	b.await(`window.sockets ??= Array.from({length: 8}, () => new WebSocket("`+strings.Replace(address, "http", "ws", 1)+`/api/updates")), sockets.filter(s => s.readyState === 1).length`, "<8>")
	b.press("/")
	b.enter("shop/orders")
	b.awaitCount("#rows tr", 2)
	b.press("Enter")
	b.await("document.title", "<orders · Sluice>")
	b.do("Page.reload", "{}")
	b.await("window.sockets", "<undefined>")
	b.awaitText("#summary", "Stalled")
	// D2: the age of the report is not added to that of the checkpoint.
	b.awaitText("#summary", "\n4 s old at the last report")
	b.press("Escape")
	b.awaitText("#count", "<2 of 4>")
}

// markupHistory has one decision, whose every text is markup.
type markupHistory struct{}

func (markupHistory) Entries(ctx context.Context, query history.Query) history.Entries {
	return func(yield func(history.Entry, error) bool) {
		decision := model.Decision{State: model.State{Phase: model.Updating, Reason: markup}, Notices: []model.Notice{{Message: markup, Warning: true}}}
		if yield(history.Entry{Record: &history.Record{Decision: decision}}, nil) && query.Follow {
			<-ctx.Done()
		}
	}
}
