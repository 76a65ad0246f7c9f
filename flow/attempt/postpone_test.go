package attempt_test

import (
	"fmt"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/state"
)

// waitsForTheSecond holds task 1.1 back until the builder of 1.2 has answered once.
const waitsForTheSecond = `
builder() {
	case $FLOWGATE_TASK in
	1.1) await go; echo one >both.txt; build ;;
	*) if [ -f 1.1.txt ]; then echo two >>both.txt; build; else early; fi ;;
	esac
}
`

func guessedWrong(t *testing.T, early string, files ...string) (scene, *flowtest.Session) {
	t.Helper()
	p := newScene(t, waitsForTheSecond+"early() { "+early+"; }", task("1.1", "Depends: none")+task("1.2", "Depends: none"), files...)
	p.fifos("go", "landed")
	return p, p.begin()
}

func TestATaskThatStartedTooEarlyWaitsAndLosesNothing(t *testing.T) {
	for name, early := range map[string]string{
		"it names the task":       `echo 'PREREQUISITE: the store of task 1.1.'`,
		"it names only the work":  `echo 'PREREQUISITE: a store'`,
		"it asks for a split":     `echo 'SPLIT: there is no store yet'`,
		"its work then conflicts": `echo early >both.txt; echo 'PREREQUISITE: 1.1'`,
	} {
		t.Run(name, func(t *testing.T) {
			p, session := guessedWrong(t, early)
			session.Until("1.2 waits", func(s *state.State) bool { return s.Card("1.2") != nil && s.Card("1.2").Postponed() })
			p.signal("go")

			s := p.end(session, state.Complete)

			card := s.Card("1.2")
			flowtest.Equal(t, "attempts, retries, fixes and parts", fmt.Sprint(len(card.Attempts), card.Retries, card.FixesUsed, card.Subs), "2 0 0 []")
			flowtest.Equal(t, "the shared file", p.Read("both.txt"), "one\ntwo\n")
			mentions(t, p.prompt("builder", "1.2", 1), "1.1 Write 1.1", "PREREQUISITE: task ID")
			mentions(t, p.prompt("builder", "1.2", 2), "is now in your working directory")
			flowtest.Equal(t, "curators", calls(s, "curator"), "")
		})
	}
}

func TestAPrerequisiteThatLandedDuringTheAttemptCostsNoFix(t *testing.T) {
	p, session := guessedWrong(t, `signal go; await landed; echo 'PREREQUISITE: 1.1'`)
	session.Until("1.1 lands", func(s *state.State) bool { return s.Card("1.1") != nil && s.Card("1.1").Status == state.Done })
	p.signal("landed")

	card := p.end(session, state.Complete).Card("1.2")

	flowtest.Equal(t, "attempts and fixes", fmt.Sprint(len(card.Attempts), card.FixesUsed), "2 0")
}

func TestATaskIsBlockedOnlyAfterATryInItsWrittenPlace(t *testing.T) {
	p, session := guessedWrong(t, `echo "Task 1.2: it FAILED"`, settings("recovery = false")...)
	session.Until("1.2 waits", func(s *state.State) bool { return s.Card("1.2") != nil && s.Card("1.2").Postponed() })
	p.signal("go")

	flowtest.Equal(t, "retries", p.end(session, state.Complete).Card("1.2").Retries, state.Retries)
}

func TestAPrerequisiteMayBeALaterTaskUnlessThatMakesACycle(t *testing.T) {
	const script = `builder() { case $FLOWGATE_TASK,$N in 1.1,1) echo 'PREREQUISITE: task 1.2' ;; 1.1.1,*) idle ;; *) build ;; esac; }`
	for depends, builders := range map[string]string{"none": "1.1 1.2 1.1", "1.1": "1.1 1.1.1 1.1 1.2"} {
		for _, inPlace := range []bool{false, true} {
			p := newScene(t, script, task("1.1", "Depends: none")+task("1.2", "Depends: "+depends))
			p.Options.Flags.MaxParallel, p.Options.InPlace = 1, inPlace
			flowtest.Equal(t, "the builders", calls(p.run(state.Complete), "builder"), builders)
		}
	}
}
