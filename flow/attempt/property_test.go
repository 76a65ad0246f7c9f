package attempt_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flowgate/spec/plan"
	"flowgate/state"
)

// moody agents take their nth act for a task from a list that goes round, at a
// place that the task's id picks. So a case doesn't depend on who runs first.
const moody = `
act() { shift $((($(echo "$FLOWGATE_TASK" | cksum | cut -d' ' -f1) + N) % $#)); echo "$1"; }
builder() {
	own=$(echo "$FLOWGATE_TASK" | cut -d. -f1,2)
	case $(act $BUILDS) in
	work) write "$own" ;;
	clash) echo "$FLOWGATE_TASK" >common.txt; write "$own" ;;
	vandal) rm -f ./*.txt; write "$own" ;;
	follow) printf 'FOLLOW-UP: more after %s\n\n' "$FLOWGATE_TASK"; write "$own" ;;
	lie) sed 's/\[ \]/[x]/' plan.md >ticked; mv ticked plan.md; git commit -qam done; idle ;;
	report) echo "Task $FLOWGATE_TASK: it FAILED" ;;
	first) echo 'PREREQUISITE: something else' ;;
	split) echo 'SPLIT: too much' ;;
	ask) echo 'Which one?' ;;
	crash) write "$own"; exit 1 ;;
	esac
}
judge() { case $1 in pass) echo "$2_PASS" ;; fail) echo "$2_FAIL" ;; esac; }
evaluator() { judge "$(act $VERDICTS)" VERIFICATION; }
reviewer() { judge "$(act $REVIEWS)" REVIEW; }
planner() {
	[ "$(act $SPLITS)" = none ] || printf -- '- [ ] %s.7 %s Half\n  - **Done when**: half\n- [ ] %s.8 The rest\n  - **Verify**: ` + "`test -f %s.txt`" + `\n' \
		"$FLOWGATE_TASK" "$(act $SPLITS)" "$FLOWGATE_TASK" "$FLOWGATE_TASK" >"$FLOWGATE_OUTPUT"
}
`

func drawAgents(t *rapid.T) string {
	// Each list has one good act, or most runs would end at their first task.
	acts := func(name string, most int, good, bad string) string {
		drawn := rapid.SliceOfN(rapid.SampledFrom(strings.Fields(bad)), 1, most).Draw(t, name)
		return fmt.Sprintf("%s='%s %s'\n", name, good, strings.Join(drawn, " "))
	}
	return acts("BUILDS", 5, "work", "clash lie follow split report first work ask crash vandal") + acts("VERDICTS", 3, "pass", "fail pass silent") +
		acts("REVIEWS", 2, "pass", "fail pass silent") + acts("SPLITS", 2, "First", "[RED] none") + moody
}

func drawPlan(t *rapid.T) string {
	var text strings.Builder
	var ids []string
	phase, tag := 0, ""
	for i := range rapid.IntRange(2, 7).Draw(t, "tasks") {
		if i == 0 || rapid.IntRange(0, 4).Draw(t, "new phase") == 4 {
			phase++
			fmt.Fprintf(&text, "## Phase %d: Part\n\n", phase)
		}
		id := fmt.Sprintf("%d.%d", phase, i+1)
		if tag == "[RED] " {
			tag = "[GREEN] "
		} else {
			tag = rapid.SampledFrom([]string{"[P] ", "", "[P] ", "[RED] ", "[VERIFY] "}).Draw(t, "tag")
		}
		fields := []string{tag + "Write it", rapid.SampledFrom([]string{"Do: it", "Files: common.txt, " + id + ".txt", "Verify: it looks right", "Commit: None"}).Draw(t, "field")}
		if rapid.Bool().Draw(t, "has Depends") {
			fields = append(fields, "Depends: "+rapid.SampledFrom(append([]string{"none"}, ids...)).Draw(t, "depends"))
		}
		text.WriteString(task(id, fields...))
		ids = append(ids, id)
	}
	return text.String()
}

// A longer search: go test ./flow/attempt -run Whatever -rapid.checks 200 -rapid.seed 2
func TestWhateverAgentsDoOnlyProvenWorkLandsAndTheRunEnds(t *testing.T) {
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": "3", "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(defaults, given.Name) })
	for name, value := range defaults {
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, func(rt *rapid.T) {
		limits := rapid.SampledFrom([]string{"", "max_fix_tasks = 1", "recovery = false", `evaluate = "always"`}).Draw(rt, "settings")
		text := drawPlan(rt)
		rt.Log(text)
		p := newScene(t, drawAgents(rt), text, settings(limits)...)
		p.Options.Flags.MaxParallel = rapid.SampledFrom([]int{4, 2, 1}).Draw(rt, "lanes")
		s := p.begin().End()
		rt.Log(s.Outcome(), statuses(s))
		holdsInvariants(rt, p, s)
	})
}

func holdsInvariants(t rapid.TB, p scene, end *state.State) {
	t.Helper()
	s, landed := new(state.State), map[string]bool{}
	for _, event := range p.events() {
		count := len(s.Cards)
		switch e := event.Body.(type) {
		case *state.CardTaken:
			if card := s.Card(e.Card); card.Began.IsZero() {
				if why := hindrance(s, card, false); why != "" {
					t.Fatalf("%s began though %s", e.Card, why)
				}
			}
		case *state.CardLanded:
			for _, key := range slices.Compact(append(slices.Clone(s.Held(s.Card(e.Card).Group)), e.Card)) {
				if landed[key] || !proven(s, s.Card(key)) {
					t.Fatalf("%s landed twice or unproven: %+v", key, s.Card(key))
				}
				landed[key] = true
			}
		}
		if err := s.Apply(event); err != nil || len(s.Cards) < count {
			t.Fatalf("event %d takes %d tasks to %d: %v", event.Seq, count, len(s.Cards), err)
		}
	}
	branchAgrees(t, p, end)
	endedWithinCaps(t, end)
}

func proven(s *state.State, card *state.Card) bool {
	if !card.Check.Judged && (card.After == nil || !card.After.Green()) {
		return false
	}
	if card.Proof == state.ProofChecked {
		return !card.Check.Judged && (card.Checkpoint() || card.Before != nil && !card.Before.Green())
	}
	last := s.Calls[card.Calls[len(card.Calls)-1]-1]
	return last.Role == "evaluator" && slices.ContainsFunc(last.Lines, func(l state.Line) bool { return l.Text == "VERIFICATION_PASS" })
}

// hindrance says why a card may not begin. With atRest, it also counts what holds its group mates.
func hindrance(s *state.State, card *state.Card, atRest bool) string {
	for i, other := range s.Cards {
		if other.Settled() || other.Group == card.Group {
			continue
		}
		reviewFix := other.Origin != nil && other.Origin.Review != 0
		switch {
		case slices.Contains(card.Depends, other.Key):
			return "it depends on " + other.Key
		case !reviewFix && i < s.Place(card.From):
			return "it comes after " + other.Key
		case atRest && other.Checkpoint() && other.Failure != nil:
			return other.Key + " is red"
		case other.Checkpoint() || card.Checkpoint():
		case other.Step != "" && card.Origin == nil && other.Origin == nil && plan.Overlap(card.Files, other.Files):
			return "it shares files with " + other.Key
		}
	}
	return ""
}

func branchAgrees(t rapid.TB, p scene, s *state.State) {
	t.Helper()
	named := strings.Fields(strings.ReplaceAll(p.landings(), "+", " "))
	if len(slices.Compact(slices.Sorted(slices.Values(named)))) != len(named) {
		t.Fatalf("a task is in two commits: %v", named)
	}
	boxes := strings.Fields(p.boxes())
	for _, card := range s.Cards {
		done := card.Status == state.Done
		if slices.Contains(boxes, "x"+card.Key) != done || slices.Contains(named, card.Key) && !done {
			t.Fatalf("the cards are %s, the plan has %v and the commits %v", statuses(s), boxes, named)
		}
		if done && card.Commit != "" && card.Check.Command != "" && !card.Check.Judged && !card.Hold {
			file := strings.TrimPrefix(card.Check.Command, "test -f ")
			if p.Git("ls-tree", card.Commit, file) == "" {
				t.Fatalf("the check of %s is red at its own commit", card.Key)
			}
		}
	}
}

func endedWithinCaps(t rapid.TB, s *state.State) {
	t.Helper()
	const beyondBudget = 2 // the sign-off's reviewer, asked twice
	if s.Spent.Calls > s.Budget.Calls+beyondBudget || s.Outcome() == state.Incomplete {
		t.Fatalf("the run is %s after %d calls: %s; needs %+v", s.Outcome(), s.Spent.Calls, statuses(s), s.Needs())
	}
	for _, r := range s.Reviews {
		if len(r.Rounds) > 3 {
			t.Fatalf("review %d had %d rounds", r.ID, len(r.Rounds))
		}
	}
	for _, card := range s.Cards {
		if card.Retries > state.Retries || len(card.Fixes) > 3 || card.Origin != nil && len(card.Subs) > 0 {
			t.Fatalf("%s went past the limits on recovery: %+v", card.Key, card)
		}
		if s.Pause == nil && !card.Settled() && !waitsForAPerson(s, card) {
			t.Fatalf("the run ended though %s could go on: %s", card.Key, statuses(s))
		}
	}
}

func waitsForAPerson(s *state.State, card *state.Card) bool {
	return slices.ContainsFunc(s.Group(card.Group), func(key string) bool {
		mate := s.Card(key)
		return !mate.Settled() && (mate.Status == state.Blocked || hindrance(s, mate, true) != "")
	}) || slices.ContainsFunc(s.Cards, func(fix *state.Card) bool {
		return fix.Status == state.Blocked && fix.Origin != nil && fix.Origin.Review != 0 && s.Review(fix.Origin.Review).Barrier
	})
}
