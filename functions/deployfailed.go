package functions

// deployFailed watches whatever still runs, and waits for the manifest to change.
func deployFailed(t *turn) verdict {
	s := t.state
	switch {
	case t.wanted():
		return t.update()
	case !t.declined():
		s.Declined = nil
		return t.rest()
	case !t.canGoBack() && (s.Current == nil || !s.Current.Job.EndedAt.After(s.Since)):
		return stay("%s; no job is running", s.Declined.Cause)
	}
	v := t.watch()
	if v.next == "" {
		v.reason = s.Declined.Cause + "; " + v.reason
	}
	return v
}
