package narrate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/report"
	"flowgate/state"
	"flowgate/ui/text"
)

// Tone is whether a section is good news, bad news or neither.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Good
	Warning
	Bad
)

// Section is one part of a summary, with its text already cleaned.
type Section struct {
	Title string
	Tone  Tone
	Lines []string
}

// Summary says where s stands: what landed, what didn't, what is unreviewed,
// what it cost and which command to run next.
func Summary(s *state.State) []string {
	var out lines
	for _, section := range Sections(s) {
		out = append(out, section.Title)
		for _, line := range section.Lines {
			out = append(out, "  "+line)
		}
	}
	if steps := Next(s); len(steps) > 0 {
		out = append(out, "Next")
		for _, step := range steps {
			out = append(out, "  "+step)
		}
	}
	return out
}

// Sections is Summary without its commands, for a screen that has keys for them.
// The first section is the verdict.
func Sections(s *state.State) []Section {
	all := []Section{verdict(s)}
	for _, section := range []Section{
		{"Waiting for you", Warning, waiting(s)},
		{"Landed", Good, tasks(s, landedRow, report.Checked, report.Evaluated)},
		{"Ticked before flowgate saw them, and not checked", Plain, tasks(s, titleRow, report.Ticked)},
		{"Done by a person, and not checked", Plain, tasks(s, titleRow, report.ByPerson)},
		{"Blocked", Bad, tasks(s, blockedRow, report.Blocked)},
		{"Not done", Warning, tasks(s, titleRow, report.NotDone)},
		{"Skipped, and not done", Warning, tasks(s, titleRow, report.Skipped)},
		{"Delivered", Good, tasks(s, func(c *state.Card) string { return titleRow(c) + ": " + c.Delivered }, report.Delivered)},
		{"Left for you to deliver", Plain, tasks(s, titleRow, report.ForDelivery)},
		{"Pull request", Plain, pullRequest(s)},
		{"Requested changes", Plain, changeRequests(s)},
		{"Unreviewed or open", Warning, openReviews(s)},
		{"Caveats", Warning, caveats(s)},
	} {
		if len(section.Lines) > 0 {
			all = append(all, section)
		}
	}
	return all
}

func verdict(s *state.State) Section {
	p := s.Progress()
	title, tone := fmt.Sprintf("has work left: %d of %s done", p.Done, text.Plural(p.Total, "task")), Bad
	switch outcome := s.Outcome(); {
	case outcome == state.Complete && s.Phase() == state.PhaseEpic:
		title, tone = "is approved as an epic", Good
	case outcome == state.Complete:
		title, tone = fmt.Sprintf("is complete: %d of %s done on %s", p.Done, text.Plural(p.Total, "task"), s.Spec.Branch), Good
	case outcome != state.Waiting && s.Pull.Following != nil && s.Finished():
		title, tone = "has every task done, and its pull request "+PullStatus(s), Plain
	case outcome == state.ReviewLeft:
		title, tone = "has every task done, but a review is not settled", Warning
		if s.FinalProof.Red() {
			title, tone = "has every task done, but its final proof is red", Bad
		}
	case p.Total > 0 && p.Done == p.Total && s.Proving() && outcome == state.Incomplete:
		title, tone = "has every task done, and awaits its final proof", Warning
	case p.Total > 0 && p.Done == p.Total && len(s.Unreviewed) > 0 && outcome == state.Incomplete:
		title, tone = "has every task done, and awaits its review", Warning
	case outcome == state.Waiting && p.Total == 0:
		title, tone = fmt.Sprintf("waits for you in its %s phase", s.Phase()), Warning
	case outcome == state.Waiting:
		title, tone = fmt.Sprintf("waits for you: %d of %s done", p.Done, text.Plural(p.Total, "task")), Warning
	case p.Total == 0:
		title = fmt.Sprintf("has work left in its %s phase", s.Phase())
	}
	facts := []string{text.Duration(s.Worked) + " of work, " + Spent(s.Spent)}
	if proof := report.FinalProof(s); proof != nil && len(proof.Checks) > 0 && !s.WorkLeft() {
		facts = append(facts, "Final proof: "+proof.String())
	}
	return Section{text.Line("Spec " + s.Spec.Name + " " + title), tone, facts}
}

// Spent writes what some calls took: their number, tokens and estimated cost.
func Spent(spent state.Spend) string {
	parts := []string{text.Plural(spent.Calls, "agent call")}
	if tokens := spent.Tokens(); tokens > 0 {
		parts = append(parts, text.Count(tokens)+" tokens")
	}
	if spent.USD > 0 || spent.Calls > 0 {
		parts = append(parts, text.Cost(spent.USD))
	}
	return strings.Join(parts, ", ")
}

func waiting(s *state.State) (out lines) {
	for _, need := range s.Needs() {
		switch need.Kind {
		case state.NeedUnblock: // has its own section
		case state.NeedAnswer:
			out = append(out, question(s.OpenQuestion())...)
		case state.NeedResume:
			out.block("Paused: ", need.Text)
		default:
			out.add("%s", need.Text)
		}
	}
	return out
}

// tasks lists the cards that ended in one of the given ways. Of a long list it gives the
// beginning, so that the parts after it stay in sight.
func tasks(s *state.State, row func(*state.Card) string, fates ...report.Fate) (out lines) {
	const shown = 15
	more := 0
	for _, c := range s.Cards {
		switch {
		case !slices.Contains(fates, report.FateOf(c)):
		case len(out) < shown:
			out.add("%s", row(c))
		default:
			more++
		}
	}
	if more > 0 {
		out.add("and %d more", more)
	}
	return out
}

func titleRow(c *state.Card) string { return c.Key + " " + c.Title }

func blockedRow(c *state.Card) string { return titleRow(c) + ": " + c.Blocker }

func landedRow(c *state.Card) string {
	return fmt.Sprintf("%s (%s, %s)", titleRow(c), cmp.Or(report.Short(c.Commit), "no commit"), report.FateOf(c))
}

func openReviews(s *state.State) (out lines) {
	for _, what := range s.NotPassed() {
		out.add("%s", what)
	}
	for _, r := range s.Reviews {
		if !r.Over() {
			out.add("review %d (%s) has not ended", r.ID, r.Title)
		}
		for _, f := range report.Findings(s, r) {
			if f.Open {
				out.add("review %d found: %s (%s)", r.ID, f.Title, f.Fate)
			}
		}
	}
	if len(s.Unreviewed) > 0 {
		out.add("landed, but not reviewed yet: %s", some(s.Unreviewed))
	}
	return out
}

func caveats(s *state.State) (out lines) {
	for _, caveat := range report.Caveats(s) {
		out.add("%s", caveat.Text)
	}
	return out
}
