package state

// Issue is the GitHub issue that a spec's goal was taken from. Anyone may have
// written it, so only a person approves the commands of a plan that was made from it.
type Issue struct {
	URL   string `json:"url"`
	Title string `json:"title"`
}

// Headline is the text to guess a spec's name and intent from. An issue's body
// is left out, as its form and its logs are full of misleading words.
func (s Spec) Headline() string {
	if s.Issue != nil {
		return s.Issue.Title
	}
	return s.Goal
}

// QuickModeApproves reports whether quick mode may approve a document in a person's place.
func (s Spec) QuickModeApproves(phase Phase) bool {
	return s.Quick && (s.Issue == nil || phase != PhaseTasks && phase != PhaseEpic)
}
