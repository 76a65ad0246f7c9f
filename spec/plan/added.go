package plan

// Added completes a task that the run adds to a phase of the plan.
func Added(t Task, phase int) Task {
	if t.Check.Text == "" {
		t.Check = ParseCheck("")
	}
	t.Key, t.Group, t.From, t.Phase, t.Ticked = t.ID, t.ID, "", phase, false
	t.Block = Format(t)
	return t
}
