package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/sluice-operator/sluice/internal/idle"
)

const (
	// starting lets the operator fill its caches, and the API server stop slowing the first uses of a CRD.
	starting = 6 * time.Second
	// settling lets the old clusters go, and the polling slow down.
	settling = 75 * time.Second
	// mostHanging is how many JobManagers hang during one upgrade, if the fleet has as many others.
	mostHanging = 200
	singles     = 5
)

// result is what was measured of one operator at one size. A zero is what was not.
type result struct {
	operator                operatorName
	size                    int
	created, upgraded, rest usage
	// autoscaled is like rest, with every autoscaler on.
	autoscaled usage
	// quiet and amidHanging are the times from one edit to its submission.
	quiet, amidHanging time.Duration
	// restarted counts the jobs that were submitted again after a restart of the operator.
	restarted *int
}

func measure(ctx context.Context, o options, name operatorName, size int) (r result, err error) {
	r = result{operator: name, size: size}
	s := &site{options: o, name: name}
	defer s.close()
	if err := s.open(ctx); err != nil {
		return r, err
	}
	f, err := s.newFleet(ctx, size)
	if err = errors.Join(err, idle.Sleep(ctx, starting)); err != nil {
		return r, err
	}
	type part struct {
		title string
		do    func() error
	}
	parts := []part{
		{"creating all", func() (err error) { r.created, err = s.stage(ctx, f, f.names, f.create); return }},
		{"upgrading all", func() (err error) { r.upgraded, err = s.stage(ctx, f, f.names, f.upgradeTo("ledger:2")); return }},
		{"at rest", func() (err error) { r.rest, err = s.atRest(ctx); return }},
	}
	if name.isSluice() {
		parts = append(parts,
			part{"upgrading one", func() (err error) { r.quiet, err = s.single(ctx, f, 0); return }},
			part{"upgrading one while others hang", func() (err error) { r.amidHanging, err = s.single(ctx, f, min(mostHanging, size-singles)); return }},
			part{"restarting", func() (err error) { r.restarted, err = s.restart(ctx, f); return }})
	}
	if o.autoscaled {
		parts = []part{parts[0], parts[2], {"autoscaled, at rest", func() (err error) { r.autoscaled, err = s.autoscaledAtRest(ctx, f); return }}}
	}
	for _, part := range parts {
		fmt.Fprintf(os.Stderr, "%s  %s, %d applications: %s\n", time.Now().Format(time.TimeOnly), name, size, part.title)
		if err := part.do(); err != nil {
			return r, fmt.Errorf("%s: %w", part.title, err)
		}
	}
	return r, nil
}

func (s *site) await(ctx context.Context, missing func() int) error {
	err := wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, s.patience, true, func(context.Context) (bool, error) {
		if !s.operator.Running() {
			return false, errors.New("the operator has ended")
		}
		return missing() <= 0, nil
	})
	if err != nil {
		log := s.operator.Output()
		return fmt.Errorf("%d are missing: %w; its log ends with\n%s", missing(), err, log[max(0, len(log)-3000):])
	}
	return nil
}

func (s *site) stage(ctx context.Context, f *fleet, names []string, edit func(context.Context, string) error) (usage, error) {
	before := f.snapshot()
	return s.during(ctx, func() error {
		if err := atOnce(ctx, names, edit); err != nil {
			return err
		}
		return s.awaitDeploys(ctx, f, before, names)
	})
}

func (s *site) awaitDeploys(ctx context.Context, f *fleet, before map[string]string, names []string) error {
	began, givenUp := time.Now(), 0
	err := s.await(ctx, func() (pending int) {
		pending, givenUp = f.lagging(before, names)
		return pending
	})
	if err == nil && givenUp > 0 {
		return fmt.Errorf("the operator gave up on %d, and the others were ready after %s", givenUp, seconds(time.Since(began)))
	}
	return err
}

func (s *site) atRest(ctx context.Context) (usage, error) {
	if err := idle.Sleep(ctx, settling); err != nil {
		return usage{}, err
	}
	return s.during(ctx, func() error { return idle.Sleep(ctx, s.rest) })
}

// single returns the median time from an edit to the submission. The stability window after that would hide any delay.
func (s *site) single(ctx context.Context, f *fleet, hanging int) (time.Duration, error) {
	others := f.names[len(f.names)-hanging:]
	s.node.hang(others, true)
	defer s.node.hang(others, false)
	// By then every JobManager that hangs has been asked.
	if err := idle.Sleep(ctx, min(time.Duration(hanging)*time.Hour, 30*time.Second)); err != nil {
		return 0, err
	}
	var times []time.Duration
	before, subjects := f.snapshot(), f.names[:singles]
	for _, name := range subjects {
		submissions, began := s.node.submitted(name), time.Now()
		err := errors.Join(f.upgradeTo(fmt.Sprint("ledger:beside-", hanging))(ctx, name),
			s.await(ctx, func() int { return submissions + 1 - s.node.submitted(name) }))
		if times = append(times, time.Since(began)); err != nil {
			return 0, err
		}
		if err := idle.Sleep(ctx, 3*time.Second); err != nil {
			return 0, err
		}
	}
	slices.Sort(times)
	return times[len(times)/2], s.awaitDeploys(ctx, f, before, subjects)
}

func (s *site) restart(ctx context.Context, f *fleet) (*int, error) {
	before := s.node.submitted(f.names...)
	if err := errors.Join(s.restartOperator(), idle.Sleep(ctx, settling)); err != nil {
		return nil, err
	}
	// An upgrade shows that the new process is at work.
	if _, err := s.stage(ctx, f, f.names[:1], f.upgradeTo("ledger:last")); err != nil {
		return nil, err
	}
	return new(s.node.submitted(f.names...) - before - 1), nil
}
