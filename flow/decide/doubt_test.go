package decide_test

import (
	"strings"
	"testing"

	"flowgate/flow/decide"
	"flowgate/spec/plan"
	"flowgate/state"
)

// checked is a card that gives no cause for doubt.
func checked() *state.Card {
	return &state.Card{
		Task:        plan.Task{Key: "1.1", Files: []string{"a/", "Makefile"}, Check: plan.Check{Command: "make test"}},
		Evidence:    state.Evidence{Before: &state.CheckResult{Exit: 1}, After: &state.CheckResult{}},
		BuildOutput: state.BuildOutput{Diff: state.Diff{Files: []state.Change{{Path: "a/a.go"}}}},
	}
}

func TestAGreenCheckIsProofUnlessSomethingIsInDoubt(t *testing.T) {
	changes := func(path string, isNew bool) func(*state.Card) {
		return func(c *state.Card) {
			c.Diff.Files = append(c.Diff.Files, state.Change{Path: path, New: isNew, Removed: 1})
		}
	}
	for name, c := range map[string]struct {
		edit  func(*state.Card)
		doubt string
	}{
		"red, then green":         {func(*state.Card) {}, ""},
		"a new test":              {changes("a/a_test.go", true), ""},
		"a word like test":        {changes("a/latest.go", false), ""},
		"a bare checkpoint":       {func(c *state.Card) { c.Kind, c.Before, c.Diff = plan.Verify, nil, state.Diff{} }, ""},
		"a split parent":          {func(c *state.Card) { c.Subs, c.Diff = []string{"1.1.1"}, state.Diff{} }, ""},
		"green before":            {func(c *state.Card) { c.Before.Exit = 0 }, "passed before"},
		"slow before":             {func(c *state.Card) { c.Before.TimedOut = true }, "did not end in time"},
		"untried before":          {func(c *state.Card) { c.Before = nil }, "not tried"},
		"judged":                  {func(c *state.Card) { c.Check.Judged = true }, "judged"},
		"no change":               {func(c *state.Card) { c.Diff = state.Diff{} }, "nothing was changed"},
		"no Files":                {func(c *state.Card) { c.Files = nil }, "outside"},
		"another's file":          {changes("b/b.go", true), "outside the task's Files changed: b/b.go"},
		"a Go test":               {changes("a/a_test.go", false), "an existing test"},
		"a Python test":           {changes("a/test_a.py", false), "an existing test"},
		"a JavaScript test":       {changes("a/a.spec.ts", false), "an existing test"},
		"a golden file":           {changes("a/testdata/out.txt", false), "an existing test"},
		"a new conftest":          {changes("a/conftest.py", true), "configuration"},
		"the check's recipe":      {changes("Makefile", false), "own script"},
		"a test that only grew":   {func(c *state.Card) { c.Diff.Files[0].Path = "a/a_test.go" }, ""},
		"source in a spec folder": {changes("a/spec/plan.go", false), ""},
		"an RSpec example":        {changes("a/spec/user_spec.rb", false), "an existing test"},
		"a new secrets file":      {changes("a/.env.production", true), "may hold secrets"},
		"an example of one":       {changes("a/.env.example", true), ""},
		"a suspect phrase":        {func(c *state.Card) { c.Suspect = "It needs manual steps." }, "It needs manual steps."},
	} {
		card := checked()
		c.edit(card)
		if got := strings.Join(decide.Doubts(card, false), "; "); !strings.Contains(got, c.doubt) || (got == "") != (c.doubt == "") {
			t.Errorf("%s: the doubts are %q, want %q", name, got, c.doubt)
		}
	}
	if len(decide.Doubts(checked(), true)) != 1 {
		t.Error(`evaluate = "always" lets a card by`)
	}
}

// The outputs are those of go test, pytest, unittest, node --test and cargo test, cut short.
func TestARunnerThatRanNoTestsIsNoProof(t *testing.T) {
	const cargoEmpty = "running 0 tests\n\ntest result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out; finished in 0.00s\n"
	none := []string{
		"?   \tm/a\t[no test files]\n",
		"?   \tm/a\t[no test files]\nok  \tm/b\t0.002s\n",
		"?   \tm/b\t[no test files]\n",
		"ok  \tm/a\t0.002s [no tests to run]\nok  \tm/b\t0.001s\n",
		"testing: warning: no tests to run\nPASS\nok  \tm/b\t0.002s [no tests to run]\n",
		"\tm/a\t\tcoverage: 0.0% of statements\nok  \tm/b\t0.002s\tcoverage: 80.0% of statements\n",
		"\tm/b\t\tcoverage: 0.0% of statements\n",
		"ok  \tm/b\t0.002s\tcoverage: 0.0% of statements [no tests to run]\n",
		"=== RUN   TestB\n--- SKIP: TestB (0.00s)\nPASS\nok  \tm/a\t0.002s\n",
		`{"Action":"output","Package":"m/a","Output":"?   \tm/a\t[no test files]\n"}`,
		"collected 0 items\n\n====== no tests ran in 0.01s ======\n",
		"s      [100%]\n1 skipped in 0.00s\n",
		"------\nRan 0 tests in 0.000s\n\nOK\n",
		"s\n------\nRan 1 test in 0.000s\n\nOK (skipped=1)\n",
		"TAP version 13\n1..0\n# tests 0\n# suites 0\n# pass 0\n# fail 0\n",
		"ok 1 - a # SKIP test name does not match pattern\n1..1\n# tests 1\n# pass 0\n# fail 0\n# skipped 1\n",
		"# Subtest: /p/a.test.js\nok 1 - /p/a.test.js\n1..1\n# tests 1\n# pass 1\n",
		"✔ /p/a.test.js (49.149955ms)\nℹ tests 1\nℹ pass 1\n",
		cargoEmpty,
	}
	some := []string{
		"",
		"ok  \tm/a\t0.002s\n?   \tm/b\t[no test files]\n",
		"ok  \tm/a\t(cached)\nok  \tm/b\t0.001s [no tests to run]\n",
		"ok  \tm/a\t0.002s\tcoverage: 80.0% of statements\n\tm/b\t\tcoverage: 0.0% of statements\n",
		"--- PASS: TestA (0.00s)\n--- SKIP: TestB (0.00s)\nPASS\nok  \tm/a\t0.002s\n",
		"10 passed, 1 skipped in 0.02s\n",
		"Ran 10 tests in 0.001s\n\nOK (skipped=1)\n",
		"ok 1 - adds\n1..1\n# tests 1\n# pass 1\n# fail 0\n# skipped 0\n",
		"running 1 test\ntest tests::it_works ... ok\n\ntest result: ok. 1 passed; 0 failed\n\n   Doc-tests c\n\n" + cargoEmpty,
	}
	for doubted, outputs := range map[bool][]string{true: none, false: some} {
		for _, output := range outputs {
			card := checked()
			card.After.Output = output
			if doubts := decide.Doubts(card, false); (len(doubts) > 0) != doubted {
				t.Errorf("%q gives the doubts %q", output, doubts)
			}
		}
	}
}

func TestChangedLinesRaiseDoubts(t *testing.T) {
	for _, c := range []struct {
		path, line, doubt string
	}{
		{"a_test.go", "+\tt.Skip()", "skips a test"},
		{"a.test.js", "+describe.only('x', () => {})", "skips a test"},
		{"a.test.js", "+xit('x', () => {})", "skips a test"},
		{"test_a.py", "+@pytest.mark.xfail", "skips a test"},
		{"a.rs", "-    #[test]", "skips a test"},
		{"a_test.go", "-\tt.Skip()", ""},
		{"a.go", "+os.Exit(1)", ""},
		{"deploy", "+-----BEGIN RSA PRIVATE KEY-----", "private key"},
		{"core", "+" + strings.Repeat("x", 6<<20), "over 5 MiB"},
	} {
		var lines decide.LineDoubts
		lines.See(c.path, c.line[0] == '+', []byte(c.line[1:]))
		if got := strings.Join(lines.Doubts(), "; "); !strings.Contains(got, c.doubt) || (got == "") != (c.doubt == "") {
			t.Errorf("%.40s in %s: the doubts are %q, want %q", c.line, c.path, got, c.doubt)
		}
	}
}
