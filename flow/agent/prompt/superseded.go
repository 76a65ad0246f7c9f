package prompt

// Superseded asks whether later work has rightly outdated some checks that are now red.
type Superseded struct {
	Spec   Spec
	Checks []RedCheck
	Since  string // the commit at which the spec began
}

// RedCheck is a landed task whose check fails on the finished branch.
type RedCheck struct {
	TaskID  string
	Task    string // its block in the plan
	Commit  string // empty if it had none
	Command string
	Output  string
}

// Superseded gives the prompt whose answer reply.Superseded reads.
func (s *Set) Superseded(in Superseded) (string, error) {
	return s.render("superseded", call{"reviewer", "", in.Spec.Name}, in)
}
