package narrate

import (
	"fmt"
	"math"
	"strings"

	"flowgate/state"
	"flowgate/state/config"
	"flowgate/ui/text"
)

// lines is output text. Untrusted text must be added through its methods, which clean it.
type lines []string

func say(format string, args ...any) (out lines) {
	out.add(format, args...)
	return out
}

// add appends one line, whatever line ends its arguments hold.
func (l *lines) add(format string, args ...any) {
	indent := format[:len(format)-len(strings.TrimLeft(format, " "))]
	*l = append(*l, indent+text.Line(fmt.Sprintf(format, args...)))
}

// block appends body in full, with its later lines indented under its first.
func (l *lines) block(label, body string) {
	*l = append(*l, text.Hang(label, text.Lines(body))...)
}

func by(name string) string {
	if name == "" {
		return ""
	}
	return " by " + name
}

// some lists as many names as fit on a line.
func some(names []string) string { return text.FirstFew(names, 8) }

// Budget writes a budget as a phrase.
func Budget(b config.Budget) string {
	if b.USD == 0 {
		return text.Plural(b.Calls, "agent call")
	}
	return text.Plural(b.Calls, "agent call") + " or " + text.Money(b.USD)
}

// Limits writes the limits that a briefing's run would pause at, and how cost is counted.
func Limits(b *state.Briefing) string {
	if b.CostNote == "" {
		return Budget(b.Limits())
	}
	return Budget(b.Limits()) + " (" + b.CostNote + ")"
}

// RaisedBudget suggests a new budget: one and a half times what was allowed or spent.
// If just one of the two limits is used up, it leaves the other out, and so unchanged.
func RaisedBudget(s *state.State) config.Budget {
	raised := config.Budget{
		Calls: (3*max(s.Budget.Calls, s.Spent.Calls) + 1) / 2,
		USD:   math.Ceil(1.5 * max(s.Budget.USD, s.Spent.USD)),
	}
	switch calls, usd := s.Spent.Calls >= s.Budget.Calls, s.Spent.USD >= s.Budget.USD; {
	case calls && !usd:
		raised.USD = 0
	case usd && !calls:
		raised.Calls = 0
	}
	return raised
}
