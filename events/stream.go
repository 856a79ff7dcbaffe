package events

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	cloudevents "github.com/cloudevents/sdk-go/v2/event"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// The limits with which the stream is created. One that exists is left as it is.
const (
	maxAge   = 7 * 24 * time.Hour
	maxBytes = 256 << 20
)

// Publisher puts events on the bus.
type Publisher interface {
	Publish(context.Context, Event) error
}

// Stream is the event log of one Sluice instance.
type Stream struct {
	JetStream jetstream.JetStream
	// Instance names the stream, and starts its subjects. It must be a DNS label.
	Instance string
	// Replicas is the number of servers that hold a new stream. Zero means one.
	Replicas int
}

// Subject returns the subject of a resource's events: INSTANCE.events.KIND.NAMESPACE.NAME.
// The dots of a name become underscores, which no name holds.
func (s Stream) Subject(ref Ref) string {
	return strings.Join([]string{s.Instance, "events", ref.Kind, ref.Namespace, strings.ReplaceAll(ref.Name, ".", "_")}, ".")
}

// Subjects returns the pattern that matches all of them.
func (s Stream) Subjects() string { return s.Instance + ".events.>" }

// Ensure returns the stream, and creates it if it is not there.
func (s Stream) Ensure(ctx context.Context) (jetstream.Stream, error) {
	stream, err := s.JetStream.Stream(ctx, s.Instance)
	if errors.Is(err, jetstream.ErrStreamNotFound) {
		stream, err = s.JetStream.CreateStream(ctx, jetstream.StreamConfig{
			Name: s.Instance, Description: "Sluice's event log", Subjects: []string{s.Subjects()},
			// Only a stream that keeps what was acknowledged can be read back.
			Retention: jetstream.LimitsPolicy, MaxAge: maxAge, MaxBytes: maxBytes, Replicas: s.Replicas,
		})
	}
	if err != nil {
		return nil, fmt.Errorf("opening the JetStream stream %s: %w", s.Instance, err)
	}
	return stream, nil
}

// Publish returns once the event is stored.
func (s Stream) Publish(ctx context.Context, e Event) error {
	if e.ID == "" {
		e.ID = rand.Text()
	}
	encoded, err := e.Encode()
	if err != nil {
		return err
	}
	message := &nats.Msg{
		Subject: s.Subject(e.Data.Resource), Data: encoded,
		Header: nats.Header{"Content-Type": {cloudevents.ApplicationCloudEventsJSON}},
	}
	if _, err := s.JetStream.PublishMsg(ctx, message, jetstream.WithMsgID(e.Source+" "+e.ID)); err != nil {
		return fmt.Errorf("publishing to NATS: %w", err)
	}
	return nil
}
