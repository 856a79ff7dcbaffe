// Package traffic feeds the Kafka job, and reads the output that it has committed.
package traffic

import (
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"sync"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"golang.org/x/time/rate"

	"github.com/sluice-operator/sluice/internal/testing/kafkajob"
)

// Load is the shape of the input.
type Load struct {
	PerSecond float64
	Keys      int
	// Skew is the share of the records that go to one hot key, beside its even share of the rest.
	Skew float64
}

// Input sends records to a topic until it is closed.
type Input struct {
	client  *kgo.Client
	limiter *rate.Limiter
	stop    context.CancelFunc
	sending sync.WaitGroup

	mu   sync.Mutex
	sent kafkajob.Sent
}

// CreateTopics creates topics with the given number of partitions each.
func CreateTopics(ctx context.Context, broker string, partitions int32, topics ...string) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(broker))
	if err != nil {
		return err
	}
	defer client.Close()
	created, err := kadm.NewClient(client).CreateTopics(ctx, partitions, 1, nil, topics...)
	if err != nil {
		return err
	}
	return created.Error()
}

// DeleteTopics deletes topics.
func DeleteTopics(ctx context.Context, broker string, topics ...string) error {
	client, err := kgo.NewClient(kgo.SeedBrokers(broker))
	if err != nil {
		return err
	}
	defer client.Close()
	deleted, err := kadm.NewClient(client).DeleteTopics(ctx, topics...)
	if err != nil {
		return err
	}
	return deleted.Error()
}

// StartInput starts to send. The producer is idempotent, so a broker that is away for a while gets each record once.
func StartInput(broker, topic string, load Load) (*Input, error) {
	client, err := kgo.NewClient(kgo.SeedBrokers(broker), kgo.DefaultProduceTopic(topic), kgo.ProducerBatchCompression(kgo.NoCompression()))
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(context.Background())
	in := &Input{client: client, limiter: rate.NewLimiter(rate.Limit(load.PerSecond), 100), stop: stop, sent: kafkajob.Sent{}}
	in.sending.Go(func() {
		for random := rand.New(rand.NewPCG(1, 0)); in.limiter.Wait(ctx) == nil; {
			key := random.IntN(load.Keys)
			if random.Float64() < load.Skew {
				key = 0
			}
			in.send(ctx, fmt.Sprint("key-", key))
		}
	})
	return in, nil
}

// send does not wait for the broker's answer. A record that failed would show as missing from the output.
func (in *Input) send(ctx context.Context, key string) {
	in.mu.Lock()
	in.sent[key]++
	value := fmt.Sprint(key, " ", in.sent[key])
	in.mu.Unlock()
	in.client.Produce(ctx, kgo.KeyStringRecord(key, value), nil)
}

// SetRate changes the number of records a second.
func (in *Input) SetRate(perSecond float64) { in.limiter.SetLimit(rate.Limit(perSecond)) }

// Sent returns what has been sent so far.
func (in *Input) Sent() kafkajob.Sent {
	in.mu.Lock()
	defer in.mu.Unlock()
	return maps.Clone(in.sent)
}

// Total returns how many records have been sent so far.
func (in *Input) Total() int64 {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.sent.Total()
}

// Close stops sending.
func (in *Input) Close() {
	in.stop()
	in.sending.Wait()
	in.client.Close()
}
