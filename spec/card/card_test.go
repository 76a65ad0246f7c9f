package card_test

import (
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"flowgate/spec/card"
	"flowgate/spec/doc"
)

func retried() card.Card {
	at := time.Date(2026, 5, 5, 12, 30, 0, 0, time.UTC)
	return card.Card{
		ID: "1.10", Group: "Phase 1: \"修复\"\n---", Wave: 2, DependsOn: []string{"1.1", "no"}, Status: "FAILED",
		SpecReady: true, RunID: "7", Retries: 1, NegotiatingAt: at,
		Title: "Expire links", Spec: "- [ ] 1.10 Expire links",
		Passages:   "FR-1: A link stops redirecting",
		Criteria:   card.Criteria("go test ./store", "it answers 410", nil),
		Experience: []card.Experience{{ID: "A002", Title: "Mind the cache", Body: "It answers first."}},
		Learnings:  []string{"tests need a schema"}, Notes: []string{"use the clock"},
		Why: "the check failed", Output: "got 302", Attempts: []string{"cleared the cache", "the check failed"}, Advice: "Find the cause.", SavedRef: "refs/flowgate/1.10",
		Build:      card.Build{Message: "All done, honestly.", Applied: []card.Applied{{ID: "A002", Note: "no cache"}}},
		Evaluation: card.Evaluation{Verdict: "fail", Results: []doc.Judgment{{ID: "B1", Evidence: "a | b\nc"}}},
		History:    []card.Dispatch{{At: at, RunID: "7", Result: "failed", Took: time.Minute}},
	}
}

func holds(t *testing.T, text string, inOrder ...string) {
	t.Helper()
	rest := text
	for _, want := range inOrder {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", want, text)
		}
	}
}

func TestFrontMatterReadsBackAsYAML(t *testing.T) {
	c := retried()
	front, _, _ := strings.Cut(c.Markdown(), "\n---\n")
	var got map[string]any
	if err := yaml.Unmarshal([]byte(front), &got); err != nil {
		t.Fatal(err)
	}
	want := map[string]any{
		"task_id": "1.10", "group_id": c.Group, "wave": 2, "depends_on": []any{"1.1", "no"}, "status": "FAILED",
		"spec_ready": true, "experience_ready": false, "workflow_run_id": "7", "retry_count": 1, "negotiating_at": c.NegotiatingAt,
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %v\nwant %v", got, want)
	}
}

func TestTheFileHasEverySection(t *testing.T) {
	holds(t, card.Card{ID: "1"}.Markdown(), "## Spec", "## Acceptance Criteria", "## Experience Context",
		"## Build Result\n\nNot built", "## Evaluation Result\n\nNot evaluated", "## Dispatch History\n\nNot dispatched")
	holds(t, retried().Markdown(), "# T-1.10 Expire links", "All done", "| A002 | set aside | no cache |", "got 302",
		"Verdict: fail", "| Criterion |", "| H1 | not judged |", `| B1 | FAIL | a \| b c |`, "| 2026-05-05T12:30:00Z | 7 | failed | 1m0s |")
}

func TestTheBriefIsTheBuildersWholeContext(t *testing.T) {
	brief := retried().Brief()
	holds(t, brief, "1.10 Expire links", "FR-1", "use the clock", "B1: it answers 410", "A002 Mind the cache", "tests need a schema",
		"the check failed", "got 302", "cleared the cache", "git show refs/flowgate/1.10", "Find the cause.")
	if strings.Contains(brief, "honestly") || strings.Contains(card.Card{ID: "1"}.Brief(), "Earlier") {
		t.Error("the brief holds what the builder has no use for")
	}
}

func TestTheBriefDoesNotGrowWithTheRun(t *testing.T) {
	c := retried()
	for i := range 5000 {
		c.Learnings = append(c.Learnings, fmt.Sprint("learning ", i))
		c.Attempts = append(c.Attempts, fmt.Sprint("attempt ", i))
	}
	c.Output = "first error" + strings.Repeat("noise\n", 100000) + "last word"
	brief := c.Brief()
	holds(t, brief, "learning 4999", "(Cut: ", "first error", "last word", "attempt 4999")
	if len(brief) > 15000 {
		t.Errorf("the brief is %d bytes", len(brief))
	}
}

func TestEveryKeyHasASafeFileOfItsOwn(t *testing.T) {
	if got := card.FileName("1.3.1"); got != "T-1.3.1.md" {
		t.Errorf("a plain id gave %s", got)
	}
	seen := map[string]bool{}
	long := strings.Repeat("长", 300)
	for _, key := range []string{"", "..", "../../x", "a/b", "a_b", "a b", "a\x00b", "1#2", "$(x)", "\xff", long, long + "a"} {
		name := card.FileName(key)
		if seen[name] || filepath.Base(name) != name || len(name) > 120 || strings.ContainsAny(name, "\x00 $#") {
			t.Errorf("%q gave %q", key, name)
		}
		seen[name] = true
	}
}

func TestCriteriaComeFromVerifyDoneWhenAndThePlanner(t *testing.T) {
	holds(t, fmt.Sprint(card.Criteria("make", "- one,\n  wrapped\n2. two", []string{"two", " ", "three"})),
		"[H1: ", "make H2: ", " B1: one, wrapped B2: two B3: three]")
	if got := card.Criteria(" ", "", nil); got != nil {
		t.Errorf("a task that says nothing has the contract %v", got)
	}
}
