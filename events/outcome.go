package events

import (
	"slices"
	"strings"
	"time"

	"github.com/sluice-operator/sluice/internal/envelope"
)

// sourceRequests is the source of every outcome.
const sourceRequests = "/sluice/requests"

// RepeatWindow is how long a request's outcome is kept, and so how long a repeat of it is known for one.
const RepeatWindow = 48 * time.Hour

// The types of outcome. A request is refused, or it is accepted and then has one of the other three.
const (
	// Accepted means that the resource has been changed. It is the only type that is not final.
	Accepted Type = "sluice.request.accepted.v1"
	// Refused means that nothing was changed. The request can be corrected, and sent again under the same id.
	Refused Type = "sluice.request.refused.v1"
	// Succeeded means that what was asked for has happened.
	Succeeded Type = "sluice.request.succeeded.v1"
	// RolledBack means that it has not, and that the job of an earlier deploy runs.
	RolledBack Type = "sluice.request.rolledback.v1"
	// Failed means that it has not, and that no such job runs, a person is needed, or a later change came first.
	Failed Type = "sluice.request.failed.v1"
)

// OutcomeTypes returns all of them.
func OutcomeTypes() []Type { return []Type{Accepted, Refused, Succeeded, RolledBack, Failed} }

// Outcome says what has become of a request.
type Outcome struct {
	ID   string
	Type Type
	Time time.Time
	Data OutcomeData
}

// OutcomeData is an outcome's payload. It repeats nothing that the request asked to be set.
type OutcomeData struct {
	// Format is filled in on encoding.
	Format  int       `json:"format"`
	Request RequestID `json:"request"`
	// Resource is as much as is known of it.
	Resource Ref    `json:"resource"`
	Reason   string `json:"reason"`
	// User is the caller of the HTTP endpoint.
	User string `json:"user,omitempty"`

	// These describe the resource as the request left it.
	UID        string `json:"uid,omitempty"`
	Generation int64  `json:"generation,omitempty"`
	Revision   string `json:"revision,omitempty"`
	Suspended  bool   `json:"suspended,omitempty"`

	// Savepoint is the path of the one that was asked for.
	Savepoint string `json:"savepoint,omitempty"`
}

// Final reports whether no other outcome will follow.
func (o Outcome) Final() bool { return o.Type != Accepted }

// Answers reports whether the outcome is that of the request, rather than of another with the same source and id.
func (o Outcome) Answers(r Request) bool {
	about := o.Data.Resource
	return o.Data.Request == r.RequestID && about.Name == r.Data.Name && (r.Data.Kind == "" || r.Data.Kind == about.Kind)
}

// String gives the outcome and its reason in words.
func (o Outcome) String() string {
	word := strings.TrimSuffix(strings.TrimPrefix(string(o.Type), "sluice.request."), ".v1")
	if o.Type == RolledBack {
		word = "rolled back"
	}
	return word + ": " + o.Data.Reason
}

// Encode returns the outcome in the structured JSON format of CloudEvents.
func (o Outcome) Encode() ([]byte, error) {
	if !slices.Contains(OutcomeTypes(), o.Type) {
		return nil, unknownType(o.Type)
	}
	o.Data.Format = Format
	e := envelope.Of[OutcomeData]{ID: o.ID, Type: string(o.Type), Source: sourceRequests, Time: o.Time, Data: o.Data}
	if o.Data.Resource.Validate() == nil {
		e.Subject = o.Data.Resource.String()
	}
	return e.Encode()
}

// DecodeOutcome reads one in that format.
func DecodeOutcome(encoded []byte) (Outcome, error) {
	e, err := envelope.Open[OutcomeData](encoded)
	if e.Type != "" && !slices.Contains(OutcomeTypes(), Type(e.Type)) {
		err = unknownType(Type(e.Type))
	}
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{ID: e.ID, Type: Type(e.Type), Time: e.Time, Data: e.Data}, nil
}
