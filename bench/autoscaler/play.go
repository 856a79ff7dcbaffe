package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/sluice-operator/sluice/bench/internal/testbed"
	"github.com/sluice-operator/sluice/internal/idle"
	"github.com/sluice-operator/sluice/internal/model"
	"github.com/sluice-operator/sluice/internal/testing/kafkajob"
	"github.com/sluice-operator/sluice/internal/testing/kafkajob/traffic"
	"github.com/sluice-operator/sluice/internal/testing/lab"
	"github.com/sluice-operator/sluice/internal/testing/sim"
)

const (
	partitions = 24
	// keys is so many that they spread over the subtasks as their key groups do.
	keys = 20_000
	tick = 2 * time.Second
	// staysCaughtUp is how long a job has to be without lag for a row that waits only for that to end early.
	staysCaughtUp = 3 * time.Minute
)

// player plays one row on real Flink.
type player struct {
	*testbed.Site
	row    row
	input  *traffic.Input
	output *traffic.Topic
}

func (o options) play(ctx context.Context, node *testbed.Testbed, r row) (_ result, err error) {
	logs := o.logs
	if logs != "" {
		logs = filepath.Join(logs, r.name())
	}
	p := &player{row: r}
	if p.Site, err = node.NewSite(ctx, logs); err != nil {
		return result{}, err
	}
	topics := []string{p.Namespace + "-in", p.Namespace + "-out"}
	if err := traffic.CreateTopics(ctx, lab.KafkaAddress, partitions, topics...); err != nil {
		return result{}, errors.Join(err, p.Vacate(context.WithoutCancel(ctx)))
	}
	defer func() {
		ctx := context.WithoutCancel(ctx)
		err = errors.Join(err, p.Vacate(ctx), traffic.DeleteTopics(ctx, lab.KafkaAddress, topics...))
	}()
	p.progress("deploying in " + p.Namespace)
	job, err := o.deploy(ctx, p.Site, r)
	if err != nil {
		return result{}, err
	}
	if err := testbed.Await(ctx, tick, "the job runs", func(ctx context.Context) (bool, error) { return p.look(ctx).Sizes != "", nil }); err != nil {
		return result{}, err
	}
	if p.output, err = traffic.OpenTopic(lab.KafkaAddress, topics[1]); err != nil {
		return result{}, err
	}
	defer p.output.Close()
	if p.input, err = traffic.StartInput(lab.KafkaAddress, topics[0], traffic.Load{PerSecond: baseRate, Keys: keys, Skew: r.hotKey}); err != nil {
		return result{}, err
	}
	defer p.input.Close()
	return p.measure(ctx, job)
}

func (p *player) measure(ctx context.Context, job *unstructured.Unstructured) (result, error) {
	// A hot key and a throttled sink are there from the start.
	if p.row.hotKey == 0 && p.row.sinkRate == 0 && !idle.For(ctx, p.row.scaler.settling()) {
		return result{}, ctx.Err()
	}
	p.progress("the load begins")
	began, moments, sent := time.Now(), []sim.Moment{}, []int64{}
	for at := time.Duration(0); at < p.row.length && !p.hasCaughtUp(ctx, moments, sent); at = time.Since(began) {
		moment := p.look(ctx)
		if moment.At, moment.Rate = at, baseRate*p.row.factor(at); moment.Sizes == "" && len(moments) > 0 {
			moment.Sizes = moments[len(moments)-1].Sizes
		}
		if len(moments) > 0 && moment.Sizes != moments[len(moments)-1].Sizes {
			p.progress(fmt.Sprintf("after %s, the sizes are %s", at.Round(time.Second), moment.Sizes))
		}
		p.input.SetRate(moment.Rate)
		if moments, sent = append(moments, moment), append(sent, p.input.Total()); !idle.For(ctx, tick) {
			return result{}, ctx.Err()
		}
	}
	status, err := p.API(job).Get(ctx, job.GetName(), metav1.GetOptions{})
	if err != nil {
		return result{}, err
	}
	records, err := p.drain(ctx)
	if err != nil {
		return result{}, err
	}
	// The lag is what had been sent and not yet counted, going by the times in the job's own output.
	slices.SortFunc(records, func(a, b kafkajob.Record) int { return a.Time.Compare(b.Time) })
	for i := range moments {
		counted, _ := slices.BinarySearchFunc(records, began.Add(moments[i].At), func(r kafkajob.Record, at time.Time) int { return r.Time.Compare(at) })
		moments[i].Lag = float64(max(sent[i]-int64(counted), 0))
	}
	r := summarise(moments)
	r.records = int64(len(records))
	r.cause, _, _ = unstructured.NestedString(status.Object, "status", "sluice", "autoscaler", "cause")
	p.progress(fmt.Sprintf("%d rescales, %s with lag, %.0f slot-seconds", r.rescales, r.behind.Round(time.Second), r.slotSeconds))
	return r, p.Keep("moments.csv", csv(moments))
}

// hasCaughtUp ends the long step under Apache's defaults, once all but the last minute's records have been committed for a while.
func (p *player) hasCaughtUp(ctx context.Context, moments []sim.Moment, sent []int64) bool {
	committed, _ := p.output.Committed(ctx) // A failure comes again in drain.
	now := len(moments) - 1
	if p.row.scaler != apache || now < 0 || moments[now].At < 3*staysCaughtUp {
		return false
	}
	moments[now].Lag = float64(sent[now] - int64(len(committed)))
	return !slices.ContainsFunc(moments, func(m sim.Moment) bool {
		return moments[now].At-m.At < staysCaughtUp && (m.Lag == 0 || m.Lag > m.Rate*time.Minute.Seconds())
	})
}

// look returns the slots that are paid for, and the sizes that the job has been told to have. Those are empty if Flink does not answer.
func (p *player) look(ctx context.Context) (moment sim.Moment) {
	ctx, cancel := context.WithTimeout(ctx, tick)
	defer cancel()
	pods, _ := p.Pods(ctx)
	for _, pod := range pods {
		if pod.Labels["component"] == "taskmanager" && pod.DeletionTimestamp == nil {
			moment.Slots += slotsEach
		} else if pod.Labels["component"] == "jobmanager" {
			jobs, _ := p.FlinkAt(pod).Jobs(ctx)
			for _, job := range jobs {
				if sizes, err := p.FlinkAt(pod).Requirements(ctx, job.ID); err == nil && job.Tasks.Running > 0 {
					moment.Sizes = model.VerticesOf(sizes)
				}
			}
		}
	}
	return moment
}

// drain slows the input to a trickle, and returns the output once it has each record that was sent until then, exactly once.
func (p *player) drain(ctx context.Context) (records []kafkajob.Record, err error) {
	p.input.SetRate(1)
	sent := p.input.Sent()
	for deadline := time.Now().Add(p.row.length); idle.For(ctx, 5*tick) && time.Now().Before(deadline); {
		if records, err = p.output.Committed(ctx); err != nil {
			return nil, err
		}
		if int64(len(records)) >= sent.Total() && !errors.Is(kafkajob.Verify(sent, records), kafkajob.ErrMissing) {
			break
		}
	}
	return slices.Clone(records), kafkajob.Verify(sent, records)
}

func (p *player) progress(text string) {
	fmt.Fprintf(os.Stderr, "%s %-20s%s\n", time.Now().Format(time.TimeOnly), p.row.name(), text)
}
