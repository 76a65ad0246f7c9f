package prompt

// ChangeRequests asks for the tasks that carry out the requests that are waiting.
type ChangeRequests struct {
	Spec     Spec
	Requests []ChangeRequest // numbered from 1, in order
	Base     string          // the commit that the branch began at
	Tasks    []string        // the plan's tasks, a line each
	Output   string

	Unattended bool     // no person will approve the new checks, and they would not be confined
	Approved   []string // the commands that may run all the same

	Earlier  string   // the task blocks that a person sent back
	Feedback []string // what they said, oldest first
	Problem  string   // why the last answer could not be used
}

// ChangeRequest is one thing that someone wants changed.
type ChangeRequest struct {
	Source    string // comment, request, suggestion, ci or thread
	Place     string // file:line, if it has one
	Removed   bool   // that line is one that the branch removes
	Quote     string
	Text      string
	Untrusted bool
}

// ChangeRequests gives the prompt of a planner who writes task blocks, and whose message reply.Changes reads.
func (s *Set) ChangeRequests(in ChangeRequests) (string, error) {
	return s.render("change-requests", call{"planner", "", in.Spec.Name}, in)
}
