// Package analyze says where a spec's time, tokens and money went, and what
// kept it from ending sooner.
package analyze

import (
	"cmp"
	"slices"
	"time"

	"flowgate/spec/card"
	"flowgate/state"
)

// Analysis is the account of one spec.
type Analysis struct {
	Spec string `json:"spec"`
	Spending
	FirstTry   FirstTry     `json:"first_try"`
	Failures   []Failure    `json:"failures"`   // the commonest first
	Experience []Entry      `json:"experience"` // the most given first
	Path       CriticalPath `json:"critical_path"`
	Timeline   Timeline     `json:"timeline"`
}

// Spending splits the agent calls three ways. Roles and tasks come with the
// longest first, phases in their order.
type Spending struct {
	Total  Share   `json:"total"`
	Roles  []Share `json:"by_role"`
	Phases []Share `json:"by_phase"`
	Tasks  []Share `json:"by_task"`
}

// Share is what some calls took. Calls that ran together each count in full.
type Share struct {
	Name        string  `json:"name"`
	Calls       int     `json:"calls"`
	Seconds     float64 `json:"seconds"`
	PromptBytes int     `json:"prompt_bytes"`
	state.Usage
}

// FirstTry counts, of the tasks that were attempted to an end, those that
// landed with no failure.
type FirstTry struct {
	Landed int     `json:"landed"`
	Of     int     `json:"of"`
	Rate   float64 `json:"rate"`
}

// Failure is one cause of failed attempts.
type Failure struct {
	Cause state.Cause `json:"cause"`
	Count int         `json:"count"`
	Tasks []string    `json:"tasks"`
}

// Entry says which tasks were given an experience entry, and whose builders
// said that they applied it.
type Entry struct {
	ID      string   `json:"id"`
	Given   []string `json:"given"`
	Applied []string `json:"applied"`
}

// Build analyses s. A call that still runs counts up to the last event.
func Build(s *state.State) Analysis {
	return Analysis{s.Spec.Name, Spend(s), firstTry(s), failures(s), experience(s), criticalPath(s), Observe(s, time.Time{})}
}

// Spend is the part of an analysis that is cheap enough to show live.
func Spend(s *state.State) Spending {
	sp := Spending{
		Total:  Share{Name: "total"},
		Roles:  shares(s, func(c *state.Call) string { return c.Role }),
		Phases: shares(s, func(c *state.Call) string { return phaseOf(s, c) }),
		Tasks:  shares(s, func(c *state.Call) string { return c.Card }),
	}
	for _, call := range s.Calls {
		sp.Total.add(s, call)
	}
	longest := func(a, b Share) int { return cmp.Compare(b.Seconds, a.Seconds) }
	slices.SortStableFunc(sp.Roles, longest)
	slices.SortStableFunc(sp.Tasks, longest)
	return sp
}

// phaseOf names the plan's own phase where a call has one, as most calls do.
func phaseOf(s *state.State, call *state.Call) string {
	phase := len(s.Phases)
	if card := s.Card(call.Card); card != nil {
		phase = card.Phase
	} else if review := s.Review(call.Review); review != nil {
		phase = review.Phase
	}
	if phase < len(s.Phases) && s.Phases[phase] != "" {
		return s.Phases[phase]
	}
	return string(call.Phase)
}

// shares groups the calls by name, in order of first appearance. Calls with no name are left out.
func shares(s *state.State, nameOf func(*state.Call) string) []Share {
	all, place := []Share{}, map[string]int{}
	for _, call := range s.Calls {
		name := nameOf(call)
		if name == "" {
			continue
		}
		if _, ok := place[name]; !ok {
			place[name], all = len(all), append(all, Share{Name: name})
		}
		all[place[name]].add(s, call)
	}
	return all
}

func (s *Share) add(st *state.State, call *state.Call) {
	s.Calls++
	s.Seconds += end(st, call).Sub(call.Started).Seconds()
	s.PromptBytes += call.PromptBytes
	s.Add(call.Usage)
}

func end(s *state.State, call *state.Call) time.Time {
	if call.Ended.IsZero() {
		return s.Updated
	}
	return call.Ended
}

func firstTry(s *state.State) FirstTry {
	var f FirstTry
	for _, c := range s.Cards {
		switch {
		case slices.ContainsFunc(c.Attempts, func(a state.Attempt) bool { return a.Failure != nil }):
			f.Of++
		case c.Status == state.Done && len(c.Attempts) > 0:
			f.Of++
			f.Landed++
		}
	}
	f.Rate = float64(f.Landed) / float64(max(f.Of, 1))
	return f
}

func failures(s *state.State) []Failure {
	all := []Failure{}
	for _, c := range s.Cards {
		for _, attempt := range c.Attempts {
			if attempt.Failure == nil {
				continue
			}
			i := slices.IndexFunc(all, func(f Failure) bool { return f.Cause == attempt.Failure.Cause })
			if i < 0 {
				i, all = len(all), append(all, Failure{Cause: attempt.Failure.Cause})
			}
			all[i].Count++
			all[i].Tasks = append(all[i].Tasks, c.Key)
		}
	}
	for i := range all {
		all[i].Tasks = slices.Compact(all[i].Tasks)
	}
	slices.SortStableFunc(all, func(a, b Failure) int { return b.Count - a.Count })
	return all
}

func experience(s *state.State) []Entry {
	all, place := []Entry{}, map[string]int{}
	for _, c := range s.Cards {
		for _, id := range c.Experience {
			if _, ok := place[id]; !ok {
				place[id], all = len(all), append(all, Entry{ID: id, Applied: []string{}})
			}
			entry := &all[place[id]]
			entry.Given = append(entry.Given, c.Key)
			if slices.ContainsFunc(c.Applied, func(a card.Applied) bool { return a.ID == id && a.Used }) {
				entry.Applied = append(entry.Applied, c.Key)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Entry) int { return len(b.Given) - len(a.Given) })
	return all
}
