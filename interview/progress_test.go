package interview_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"flowgate/interview"
)

func sample() interview.Progress {
	return interview.Progress{
		Goal:    "Fix the crash\n\n## Learnings\n```",
		Verdict: interview.Classify("Fix the crash"),
		Answers: []interview.Answer{
			{Topic: "Steps", Question: "Which steps?", Text: "Open it\n## then save"},
			{Topic: "Scope", Text: "Only this", Assumed: true},
		},
		Approach:    "Root cause",
		Skills:      []interview.SkillMatch{{Name: "debug", Pass: "goal", Keywords: []string{"fix", "crash"}}},
		Before:      &interview.Reality{Command: "go test", Exit: 1, Output: "FAIL\r\nexit 1\n", At: time.Date(2026, 5, 5, 12, 30, 0, 0, time.UTC)},
		Learnings:   []interview.Learning{{Task: "1.2", Text: "The cache is shared"}},
		Suggestions: []string{"Say what happens offline"},
	}
}

// keeps fails unless every line of before is in after, in order.
func keeps(t interface{ Fatalf(string, ...any) }, before, after string) {
	for line := range strings.Lines(before) {
		_, rest, found := strings.Cut(after, strings.TrimRight(line, "\r\n"))
		if !found {
			t.Fatalf("lost the line %q", line)
		}
		after = rest
	}
}

func TestProgressHasTheSourcesFormatAndReadsBack(t *testing.T) {
	p := sample()
	text := p.Markdown("")
	keeps(t, `## Interview Format
- Version: 1.0
## Intent Classification
- Type: BUG_FIX
- Confidence: medium (2 keywords matched)
- Min questions: 5
- Keywords matched: fix, crash
## Interview Responses
### Goal Interview (from start.md)
- Steps: Open it
- Chosen approach: Root cause
## Skill Discovery
- debug: matched (keywords: fix, crash
## Reality Check (BEFORE)
- Exit code: 1
- Confirmed failing: yes
- Timestamp: 2026-05-05T12:30:00Z
## Learnings
## Review Suggestions`, text)
	p.Skills, p.Before, p.Suggestions = nil, nil, nil
	equal(t, interview.ParseProgress(text), p)
	equal(t, interview.ParseProgress("\uFEFF"+strings.ReplaceAll(text, "\n", "\r\n")), p)
}

func TestAChangedAnswerReplacesOnlyItself(t *testing.T) {
	p := sample()
	edited := strings.Replace(p.Markdown(""), "- Scope", "  - my own note\n- Scope", 1) + "\n## Mine\nKeep this\n"
	p.Answers[0].Text = "Just save"
	equal(t, p.Markdown(edited), strings.Replace(edited, "Open it\n  > ## then save", "Just save", 1))
}

func TestWritingIsIdempotentAndKeepsOthersLines(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	line := rapid.SampledFrom([]string{
		"", "note", "- mine", "  wrapped", "```", "~~~", "# Top", "## Learnings", "## Other", "### Sub",
		"## Interview Responses", "## Original Goal", "> quote", "**bold**: x", "中文：值",
	})
	text := rapid.Map(rapid.SliceOfN(line, 0, 12), func(lines []string) string { return strings.Join(lines, "\n") })
	rapid.Check(t, func(t *rapid.T) {
		p, existing := sample(), text.Draw(t, "existing")
		p.Goal, p.Answers[0].Text, p.Learnings[0].Text = text.Draw(t, "goal"), text.Draw(t, "answer"), text.Draw(t, "learning")
		once := p.Markdown(existing)
		keeps(t, existing, once)
		if twice := p.Markdown(once); twice != once {
			t.Fatalf("first:\n%s\nsecond:\n%s", once, twice)
		}
	})
}

func TestRealProgressFilesAreAdopted(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(os.Getenv("FLOWGATE_TEST_DATA"), "corpus/other/progress/*.md"))
	if len(files) == 0 {
		t.Skip("needs the corpus of real specs in $FLOWGATE_TEST_DATA")
	}
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		text := string(data)
		p := interview.ParseProgress(text)
		if len(p.Learnings) == 0 || (p.Goal != "") != strings.Contains(strings.ToLower(text), "## original goal") {
			t.Errorf("%s: got %+v", file, p)
		}
		equal(t, p.Markdown(text), text)
		p.Learnings = append(p.Learnings, interview.Learning{Text: "New"})
		keeps(t, text, p.Markdown(text))
	}
}
