package model

import "slices"

// Kubernetes' deep-copy generator cannot copy a time.Time, so these methods are written by hand.
// A test fills every field of a state, and fails if a clone shares one.

// Clone returns a copy that shares nothing with s.
func (s *State) Clone() State {
	c := *s
	c.Current, c.Target = s.Current.clone(), s.Target.clone()
	c.Replaced, c.Predecessor = s.Replaced.clone(), s.Predecessor.clone()
	c.Used, c.Kept = slices.Clone(s.Used), slices.Clone(s.Kept)
	c.Declined = clone(s.Declined)
	c.Restore = clone(s.Restore)
	c.Autoscaler = s.Autoscaler.clone()
	c.Retired = slices.Clone(s.Retired)
	c.Outcomes = slices.Clone(s.Outcomes)
	c.Abandoned, c.Snapshots, c.AuxiliaryKinds = slices.Clone(s.Abandoned), slices.Clone(s.Snapshots), slices.Clone(s.AuxiliaryKinds)
	c.BlueGreen.Active, c.BlueGreen.Next, c.BlueGreen.Aborted = clone(s.BlueGreen.Active), clone(s.BlueGreen.Next), clone(s.BlueGreen.Aborted)
	return c
}

func (v *Version) clone() *Version {
	c := clone(v)
	if c != nil {
		c.Job = c.Job.clone()
	}
	return c
}

func (j *Job) clone() *Job {
	c := clone(j)
	if c != nil {
		c.FinalState, c.Submitter.ExitCode = clone(c.FinalState), clone(c.Submitter.ExitCode)
	}
	return c
}

func clone[T any](p *T) *T {
	if p == nil {
		return nil
	}
	return new(*p)
}

func (l *LastState) clone() *LastState {
	c := clone(l)
	if c != nil {
		c.Used, c.Jobs = slices.Clone(c.Used), slices.Clone(c.Jobs)
		for i, job := range c.Jobs {
			c.Jobs[i] = job.clone()
		}
	}
	return c
}
