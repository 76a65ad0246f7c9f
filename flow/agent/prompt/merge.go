package prompt

// Merge asks for the conflicts of a merge to be resolved.
type Merge struct {
	Spec               Spec
	Branch             string // the one that is merged in
	Base, Ours, Theirs string // commits: where the two parted, and each one's tip
	Files              []string
	Problem            string // what was wrong with the last resolution
}

// Merge gives the prompt of a builder whose message reply.Build reads.
func (s *Set) Merge(in Merge) (string, error) {
	return s.render("merge", call{"builder", "", in.Spec.Name}, in)
}
