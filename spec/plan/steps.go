package plan

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// A superpowers plan has no Verify. Its steps say "Run:" with a command, and
// "Expected:" with the result.
var (
	stepLabel   = doc.Pattern(`^[*_]*(Run|Expected)(?: output)?[*_]*[:：][*_]*\s*`)
	expectsPass = doc.Pattern(`(?i)\b(?:pass(?:es|ed|ing)?|succeeds?|success(?:ful(?:ly)?)?|green|no errors|exits? (?:code )?0)\b`)
	expectsFail = doc.Pattern(`(?i)\bfail|\bnon-?zero\b|\bexits? (?:code )?[1-9]|\b(?:not|n't) pass`)
	noFailures  = doc.Pattern(`(?i)\b(?:0|no|zero) fail\w*`)
	commitStep  = doc.Pattern(`(?m)\bgit commit (?:-\w+ )*-a?m (?:"([^"$\\\n]+)"|'([^'\n]+)')`)
)

// run is a command among a task's steps.
type run struct{ code, expected string }

// checkInSteps makes a check of the commands that a task's steps expect to pass.
// If there are none, or one's result speaks of both passing and failing, they are run
// for a judge, along with those that have some other result to look for.
// One that is expected to fail is left out: it is run before the work is done.
func checkInSteps(lines []doc.Line) Check {
	var passing, others, described []string
	seen, unclear := map[string]bool{}, false
	for _, r := range slices.Backward(runsIn(lines)) {
		// The last mention of a command says how it should end. Commands on git or the remote are steps, not checks.
		if command := ParseCheck(r.code).Command; command == "" || seen[r.code] || strings.HasPrefix(command, "git ") || remoteIn(command) != "" {
			continue
		}
		seen[r.code] = true
		passes, fails := expectsPass().MatchString(r.expected), expectsFail().MatchString(noFailures().ReplaceAllString(r.expected, ""))
		if passes && !fails {
			passing = append(passing, r.code)
		}
		if passes || !fails {
			others, described = append(others, r.code), append(described, joinLines(r.code, r.expected))
		}
		unclear = unclear || passes && fails
	}
	if len(passing) > 0 && !unclear || len(others) == 0 {
		return ParseCheck(joinReversed(passing))
	}
	return Check{Text: joinReversed(described), Command: ParseCheck(joinReversed(others)).Command, Judged: true, Why: "its steps do not say that the command must pass"}
}

func joinReversed(texts []string) string {
	slices.Reverse(texts)
	return strings.Join(texts, "\n")
}

// runsIn finds each "Run:" with its code span or fence, and each fence that an "Expected:" follows.
func runsIn(lines []doc.Line) (runs []run) {
	var latest run    // the code just before this line, if any
	labelled := false // a "Run:" introduced it
	flush := func() {
		if latest.code != "" && (labelled || latest.expected != "") {
			runs = append(runs, latest)
		}
		latest, labelled = run{}, false
	}
	for i := 0; i < len(lines); i++ {
		text, _ := lines[i].Item()
		label := stepLabel().FindStringSubmatch(text)
		switch {
		case lines[i].Kind == doc.Fence:
			start := i
			for i++; i < len(lines)-1 && lines[i].Kind != doc.Fence; {
				i++
			}
			if latest.code != "" {
				flush()
			}
			latest.code = dedent(lines[start:min(i+1, len(lines))])
		case text == "":
		case label == nil:
			flush()
		case label[1] == "Expected":
			latest.expected = strings.TrimSpace(latest.expected + " Expected: " + text[len(label[0]):])
			flush()
		default:
			flush()
			labelled = true
			if spans, prose := doc.Spans(text[len(label[0]):]); len(spans) > 0 && prose[0] == "" {
				latest = run{codeSpan(spans[0]), strings.TrimSpace(strings.Join(prose, " "))}
			}
		}
	}
	flush()
	return runs
}

// commitInSteps returns the subject of the last "git commit -m" in a task's text.
func commitInSteps(block string) (subject string) {
	for _, m := range commitStep().FindAllStringSubmatch(block, -1) {
		subject = m[1] + m[2]
	}
	return subject
}
