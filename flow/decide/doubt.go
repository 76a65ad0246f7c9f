package decide

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
)

// Doubts lists the reasons why a card's check is not enough to prove it. With none,
// the card lands without a call to the evaluator.
func Doubts(card *state.Card, evaluateAlways bool) []string {
	var doubts []string
	doubt := func(holds bool, why string) {
		if holds {
			doubts = append(doubts, why)
		}
	}
	if AlreadyFixed(card) && len(card.Diff.Files) == 0 {
		return nil
	}
	doubt(card.Suspect != "", "its builder claimed success, but also wrote: "+card.Suspect)
	if card.Check.Judged || card.After == nil {
		doubts = append(doubts, "the check is judged: "+card.Check.Why)
	} else {
		doubt(ranNoTests(card.After.Output, card.Diff.Files), "the check passed, but ran no tests of the changed code")
		doubt(!card.Checkpoint() && card.Before == nil, "the check was not tried before the build")
		doubt(card.Before != nil && card.Before.Green(), "the check passed before the build too")
		doubt(card.Before != nil && card.Before.TimedOut, "the check did not end in time before the build")
	}
	built := !card.Checkpoint() && len(card.Subs) == 0
	doubt(built && len(card.Diff.Files) == 0, "nothing was changed")
	doubts = append(doubts, doubtfulChanges(card)...)
	doubt(evaluateAlways && len(doubts) == 0 && (built || len(card.Diff.Files) > 0), `evaluate = "always" is set`)
	return doubts
}

func doubtfulChanges(card *state.Card) []string {
	scripts := plan.Check{Command: card.Check.Command}.Scripts()
	kinds := []struct {
		what  string
		holds func(state.Change) bool
	}{
		{"an existing test changed", func(c state.Change) bool { return !c.New && c.Removed > 0 && testFile().MatchString(c.Path) }},
		{"the tests' configuration changed", func(c state.Change) bool { return testConfig().MatchString(path.Base(c.Path)) }},
		{"the check's own script changed", func(c state.Change) bool { return slices.Contains(scripts, c.Path) }},
		{"a file that may hold secrets was added", func(c state.Change) bool { return c.New && secretsFile(path.Base(c.Path)) }},
		{"files outside the task's Files changed", func(c state.Change) bool { return !plan.Covers(card.Files, c.Path) }},
	}
	var doubts []string
	for _, kind := range kinds {
		var paths []string
		for _, change := range card.Diff.Files {
			if kind.holds(change) {
				paths = append(paths, change.Path)
			}
		}
		if len(paths) > 0 {
			doubts = append(doubts, kind.what+": "+listSome(paths))
		}
	}
	return doubts
}

func secretsFile(name string) bool {
	return secretsName().MatchString(name) && !exampleName().MatchString(name)
}

func listSome(paths []string) string {
	const shown = 8
	if len(paths) <= shown {
		return strings.Join(paths, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
}

var (
	testFile = doc.Pattern(`(^|/)(tests?|__tests__|__snapshots__|testdata|fixtures|e2e)/` +
		`|(^|/)tests?([_.-][^/]*)?$|[_.-](tests?|spec)\.[^/]+$|(Tests?|Spec)\.\w+$|\.(bats|snap|golden|feature)$`)
	testConfig  = doc.Pattern(`^(conftest\.py|pytest\.ini|tox\.ini|phpunit\.xml.*|\.mocharc.*|\.rspec|(spec|rails)_helper\.rb|(jest|vitest|playwright|karma)\.conf.*)$`)
	secretsName = doc.Pattern(`^(\.env(\..*)?|.*\.(env|pem|key|p12|pfx|jks|keystore|tfvars)|id_(rsa|dsa|ecdsa|ed25519)|\.(netrc|pgpass|pypirc|htpasswd)|(credentials|secrets?|service[_-]?account.*)(\.(json|ya?ml|toml|ini))?)$`)
	exampleName = doc.Pattern(`\.(example|sample|template|dist)$`)
)

// AlreadyFixed reports whether a task's only purpose is to turn a command of the final proof green, and an earlier fix has done that.
func AlreadyFixed(card *state.Card) bool {
	return card.Origin != nil && card.Origin.Proof && card.Work == "" && !card.Check.Judged && card.Before != nil && card.Before.Green()
}
