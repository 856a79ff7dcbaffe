// Package envelope writes and reads the CloudEvent around each kind of data that Sluice sends or stores.
package envelope

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2/event"
)

const (
	// Format is the version of the data in the events that Sluice writes.
	Format = 1
	// MaxBytes is the size of the largest event that is written or read.
	MaxBytes = 256 << 10
)

// ErrTooLarge is the cause of an error about an event beyond [MaxBytes].
var ErrTooLarge = fmt.Errorf("the event is larger than the limit of %d KiB", MaxBytes>>10)

// errNoEvent stands in for the errors of the SDK, which quote their input.
var errNoEvent = errors.New("not a CloudEvent in JSON")

// Of is a CloudEvent whose data is JSON of a known shape.
type Of[Data any] struct {
	ID     string
	Type   string
	Source string
	// Subject and Time may be empty.
	Subject string
	Time    time.Time
	// Sequence is the extension of that name.
	Sequence string
	Data     Data
}

// Encode returns the event in the structured JSON format of CloudEvents.
func (e Of[Data]) Encode() ([]byte, error) {
	out := cloudevents.New()
	out.SetID(e.ID)
	out.SetType(e.Type)
	out.SetSource(e.Source)
	out.SetSubject(e.Subject)
	out.SetTime(e.Time)
	if e.Sequence != "" {
		out.SetExtension("sequence", e.Sequence)
	}
	if err := errors.Join(out.SetData(cloudevents.ApplicationJSON, e.Data), out.Validate()); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(out)
	if len(encoded) > MaxBytes {
		return nil, ErrTooLarge
	}
	return encoded, err
}

// Open reads an event that Sluice wrote. It refuses data in a format that it does not know, and leaves the type to its caller.
func Open[Data any](encoded []byte) (Of[Data], error) {
	if len(encoded) > MaxBytes {
		return Of[Data]{}, ErrTooLarge
	}
	var in cloudevents.Event
	if json.Unmarshal(encoded, &in) != nil || in.Validate() != nil {
		return Of[Data]{}, errNoEvent
	}
	e := Of[Data]{ID: in.ID(), Type: in.Type(), Source: in.Source(), Subject: in.Subject(), Time: in.Time()}
	var head struct{ Format int }
	if json.Unmarshal(in.Data(), &head) == nil && head.Format != Format {
		return e, fmt.Errorf("the data has format %d, and this Sluice reads %d", head.Format, Format)
	}
	if err := json.Unmarshal(in.Data(), &e.Data); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
			return e, fmt.Errorf("the data is not that of a %.100s: see its field %.200s", e.Type, wrong.Field)
		}
		return e, fmt.Errorf("the data is not that of a %.100s", e.Type)
	}
	return e, nil
}
