package events_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sluice-operator/sluice/events"
	"github.com/sluice-operator/sluice/internal/bus"
)

// formatOne is in users' streams. It has to stay readable, so it is never edited.
const formatOne = `{"specversion":"1.0","id":"e2","source":"/sluice/dispatcher","type":"sluice.phase.entered.v1",
"subject":"FlinkApplication/prod/shop.eu","datacontenttype":"application/json","time":"2030-01-02T03:04:05Z",
"data":{"format":1,"resource":{"kind":"FlinkApplication","namespace":"prod","name":"shop.eu"},"child":"Pod","uid":"u",
"from":"New","phase":"Updating","reason":"why","notices":[{"reason":"R","message":"m","warning":true}],"cause":"e1"}}`

func sample() events.Event {
	return events.Event{
		ID: "e2", Type: events.PhaseEntered, Source: events.SourceDispatcher, Time: time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC),
		Data: events.Data{
			Format: 1, Resource: events.Ref{Kind: "FlinkApplication", Namespace: "prod", Name: "shop.eu"},
			Child: "Pod", UID: "u", From: "New", Phase: "Updating", Reason: "why", Cause: "e1",
			Notices: []events.Notice{{Reason: "R", Message: "m", Warning: true}},
		},
	}
}

func decodesTo(t *testing.T, encoded []byte, want events.Event) {
	t.Helper()
	got, err := events.Decode(encoded)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("error %v (-want +got):\n%s", err, diff)
	}
}

func TestFormatOneStaysReadable(t *testing.T) {
	decodesTo(t, []byte(formatOne), sample())
	decodesTo(t, []byte(strings.Replace(formatOne, `"uid"`, `"later":1,"uid"`, 1)), sample())
}

func TestRoundTrip(t *testing.T) {
	for _, kind := range []events.Type{
		"sluice.resource.changed.v1", "sluice.child.changed.v1", "sluice.phase.entered.v1",
		"sluice.phase.noticed.v1", "sluice.call.returned.v1", "sluice.resource.resynced.v1",
	} {
		e := sample()
		e.Type = kind
		encoded, err := e.Encode()
		if err != nil {
			t.Fatal(err)
		}
		decodesTo(t, encoded, e)
	}
}

func TestDecodeRefuses(t *testing.T) {
	for _, row := range []struct{ old, new, want string }{
		{"entered.v1", "entered.v2", "unknown type"},
		{`"format":1`, `"format":2`, "has format 2"},
		{`"format":1`, `"format":"1"`, "the data is not"},
		{`"name":"shop.eu"`, `"name":"*"`, "is not the kind, namespace and name"},
		{`"id":"e2",`, "", "not a CloudEvent"},
		{"{", "", "not a CloudEvent"},
		{"why", strings.Repeat("y", events.MaxBytes), "limit of 256 KiB"},
	} {
		if _, err := events.Decode([]byte(strings.Replace(formatOne, row.old, row.new, 1))); err == nil || !strings.Contains(err.Error(), row.want) {
			t.Errorf("got %v, want %q", err, row.want)
		}
	}
}

func TestEncodeRefusesWhatCouldNotBeRead(t *testing.T) {
	for name, spoil := range map[string]func(*events.Event){
		"type":      func(e *events.Event) { e.Type = "other" },
		"id":        func(e *events.Event) { e.ID = "" },
		"namespace": func(e *events.Event) { e.Data.Resource.Namespace = "a.b" },
		"size":      func(e *events.Event) { e.Data.Reason = strings.Repeat("y", events.MaxBytes) },
	} {
		e := sample()
		spoil(&e)
		if _, err := e.Encode(); err == nil {
			t.Errorf("a bad %s was encoded", name)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{formatOne, "null", `{"specversion":"0.3","data_base64":"e30="}`, `{"data":{},"specversion":"1.0"}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		e, err := events.Decode(encoded)
		if err != nil {
			return
		}
		if subject := (bus.Streams{Instance: "i"}).SubjectOf(bus.Log, e.Data.Resource); strings.Count(subject, ".") != 4 || strings.ContainsAny(subject, "*> \r\n") {
			t.Errorf("the subject is %q", subject)
		}
	})
}
