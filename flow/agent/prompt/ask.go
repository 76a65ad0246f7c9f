package prompt

// Ask puts a person's question about a document or a task to the role that made it.
type Ask struct {
	Spec     Spec
	Role     string
	Question string
	Earlier  []string // the thread so far

	Path, Quote string // the document, and the passage in it, if any

	TaskID, Task, Standing, Failure, Diff string
}

// Ask gives the prompt whose final message is the answer.
func (s *Set) Ask(in Ask) (string, error) {
	return s.render("ask", call{in.Role, "", in.Spec.Name}, in)
}
