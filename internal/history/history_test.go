package history

import (
	"bytes"
	"context"
	"errors"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/functions"
	"github.com/sluice-operator/sluice/internal/bus"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/lab/natstest"
)

var orders = events.Ref{Kind: "FlinkApplication", Namespace: "shop", Name: "orders.eu"}

// first is the decision about a resource that has just been created.
func first(ref events.Ref, revision string) Record {
	input := model.Input{
		Spec: model.Intent{UID: ref.String(), Generation: 1, Revision: revision, Timing: model.DefaultTiming()},
		Now:  time.Date(2026, 1, 31, 22, 0, 0, 0, time.UTC),
	}
	return Record{Resource: ref, Input: input, Decision: functions.Decide(input)}
}

func revisions(entries Entries) (all []string, err error) {
	for entry, err := range entries {
		if err != nil {
			return all, err
		}
		all = append(all, entry.Record.Input.Spec.Revision)
	}
	return all, nil
}

func TestAnExportOpensHoweverItWasSaved(t *testing.T) {
	_, a, _ := first(orders, "a").Encode()
	_, b, _ := first(orders, "b").Encode()
	lines := string(a) + "\n" + string(b) + "\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(lines)
	must(t, err)
	for name, c := range map[string]struct{ text, failure string }{
		"as written":       {lines, ""},
		"by Windows":       {"\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n\r\n"), ""},
		"by PowerShell":    {utf16, ""},
		"as an array":      {" \n[" + string(a) + ",\n" + string(b) + "]", ""},
		"indented":         {strings.ReplaceAll(lines, `,"`, ",\n  \""), ""},
		"cut short":        {lines[:len(lines)-9], "event 2: unexpected EOF"},
		"an open array":    {"[" + string(a), "no end"},
		"as text":          {"22:00:00.000  New → Updating", "history -o json"},
		"of something":     {`{"kind": "Pod"}`, "not a CloudEvent"},
		"of a later one":   {strings.Replace(lines, `"format":1,"resource"`, `"format":2,"resource"`, 1), "format 2"},
		"with a typo":      {strings.Replace(lines, `"generation":1`, `"generation":"1"`, 1), "input.spec.generation"},
		"without an input": {strings.Replace(lines, `"input"`, `"inptu"`, 1), "lacks data.input"},
		"without an end":   {`{"a": "` + strings.Repeat("x", maxSpan), "larger than the limit"},
	} {
		got, err := revisions(Read(strings.NewReader(c.text)))
		if c.failure == "" && (err != nil || !slices.Equal(got, []string{"a", "b"})) || c.failure != "" && (err == nil || !strings.Contains(err.Error(), c.failure)) {
			t.Errorf("%s: got %v and %v, want the failure %q", name, got, err, c.failure)
		}
	}
}

func TestReplayNamesWhatDiffers(t *testing.T) {
	record := first(orders, "a")
	record.Input.Spec.Revision = "b"
	got, err := record.Replay()
	want := []Difference{
		{"decision.notices[0].message", `"deploying revision a"`, `"deploying revision b"`},
		{"decision.state.reason", `"deploying revision a"`, `"deploying revision b"`},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v\n%s", err, diff)
	}
	_, encoded, _ := first(orders, "a").Encode()
	entry, err := decode(bytes.Replace(encoded, []byte(`"uid"`), []byte(`"suspended":true,"uid"`), 1))
	must(t, err)
	if got, _ := entry.Record.Replay(); len(got) != 1 || got[0].Field != "input.spec.suspended" {
		t.Errorf("for a field that is not known: got %v", got)
	}
	for _, phase := range []model.Phase{"Dreaming", model.SubmittingJob} {
		record.Input.State = model.State{Phase: phase, Attempt: 1}
		if _, err := record.Replay(); err == nil {
			t.Errorf("an input in %s that no step could have seen is replayed", phase)
		}
	}
}

// A string that the model gains has to be sorted into prose, a place, or here.
var harmlessKeys = strings.Fields(`abort accessories action addresses allowEmpty awaitGuests awaitStrangers by cancelled closed colour command commit cron
	deleteWithCancel end entrusted failed finished flink foreign health host id job jobID jobManager jobs key kind machine maxCheckpointAge mode name nonce
	onDelete phase preflight present previous process processes record reference rescaledFrom restart revision rollout savepointOnly savepointToken scaling shape stall status
	spentTearDown swept tearDown template token tornDown trigger uid version vertices wanted
	actual following held limits outline refused required stage basis digest fallback ignored onRecreate savepointFolder spent spentByPair upgradeMode launch checkpointFallback sinks overrides triggerID missing pod
	preflightPod verdict stateBackend timers upgradeSavepoint pendingProcesses endedProcesses
	resetNonce aggregator alignment onIneffective excludedVertices addedBy result why nameDigest slotSharingGroup sender strategy names scriptDigest`)

func TestEveryStringOfAnInputIsAccountedFor(t *testing.T) {
	var walk func(key string, of reflect.Type)
	walk = func(key string, of reflect.Type) {
		switch of.Kind() {
		case reflect.Pointer, reflect.Slice:
			walk(key, of.Elem())
		case reflect.Struct:
			for field := range of.Fields() {
				name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				if field.IsExported() {
					walk(name, field.Type)
				}
			}
		case reflect.String:
			if !slices.Contains(slices.Concat(proseKeys, pathKeys, harmlessKeys), key) {
				t.Errorf("can %s quote a secret, a setting or an argument?", key)
			}
		}
	}
	walk("", reflect.TypeFor[model.Input]())
}

func TestAScrubbedRecordStillReplays(t *testing.T) {
	record := first(orders, "a")
	record.Input.Spec.Invalid, record.Input.Spec.Restore.From = "spec.x: private is no number", "s3://key:secret@bucket/private"
	record.Decision = functions.Decide(record.Input)
	hide := func(word string) func(string) string {
		return func(text string) string { return strings.ReplaceAll(text, word, "*") }
	}
	must(t, record.Scrub(hide("secret"), hide("private")))
	_, encoded, _ := record.Encode()
	if differences, err := record.Replay(); err != nil || differences != nil || bytes.Contains(encoded, []byte("private is")) || !bytes.Contains(encoded, []byte("s3://key:*@bucket/private")) {
		t.Errorf("error %v and differences %v in %s", err, differences, encoded)
	}
}

func TestTheStoreKeepsEachResourceApartAndDropsRepeats(t *testing.T) {
	store := Store{natstest.Streams(t)}
	twin, other := orders, orders
	twin.Kind, other.Name = "FlinkCluster", "orders"
	for _, record := range []Record{first(orders, "a"), first(orders, "a"), first(other, "x"), first(twin, "b")} {
		must(t, store.Record(t.Context(), record))
	}
	server := httptest.NewServer(Server{Token: "sesame", Source: func(_ context.Context, ref events.Ref) Source {
		if ref.Namespace != orders.Namespace {
			return nil
		}
		return store
	}})
	defer server.Close()
	client := Client{Address: server.Listener.Addr().String(), Token: "sesame"}

	anyKind := events.Ref{Namespace: orders.Namespace, Name: orders.Name}
	for query, want := range map[Query][]string{
		{Resource: orders}:  {"a"},
		{Resource: anyKind}: {"a", "b"},
		{Resource: anyKind, Since: time.Now().Add(time.Hour)}: nil,
	} {
		if got, err := revisions(client.Entries(t.Context(), query)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%+v: got %v and %v, want %v", query, got, err, want)
		}
	}

	if _, err := revisions(client.Entries(t.Context(), Query{Resource: events.Ref{Namespace: "bank", Name: "a"}})); !errors.Is(err, ErrNotHere) {
		t.Errorf("for another namespace: got %v", err)
	}
	if _, err := revisions(store.Entries(t.Context(), Query{Resource: events.Ref{Namespace: "*", Name: ">"}})); err == nil {
		t.Error("wildcards are taken for a name")
	}
	must(t, store.Streams.Store(t.Context(), store.Streams.SubjectOf(bus.History, orders), []byte("junk")))
	if _, err := revisions(client.Entries(t.Context(), Query{Resource: orders})); err == nil {
		t.Error("a history that breaks off is taken for complete")
	}
	client.Token = ""
	if got, _ := revisions(client.Entries(t.Context(), Query{Resource: orders})); got != nil {
		t.Error("the history is served without the token")
	}
}
