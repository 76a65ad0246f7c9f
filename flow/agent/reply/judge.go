package reply

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"flowgate/spec/doc"
	"flowgate/state"
)

// criterionLine takes "B1: PASS - …", a table's row, and a restated criterion before the verdict.
// A verdict in capitals outranks one that may be a word of the criterion.
const criterionLine = `[|\s*✅❌\x60]*((?:[^\s|*\x60]+/)?[HB]\d+|(?:AC|NFR)-?\d+(?:\.\d+)*[a-z]?)\b` +
	`(?:` + gap + `(PASS|FAIL)|.{0,200}?[:：|–—)-][\s*✅❌]*(PASS|FAIL)|` + gap + `((?i:pass|fail)))((?i:ed|es|s)?)\b`

const gap = `[\s*\x60:：|–—✅❌-]*`

// criterion reads a record whose label ends with criterionLine's five groups.
func (r record) criterion() (doc.Judgment, bool) {
	groups := r.label[len(r.label)-5:]
	return doc.Judgment{ID: groups[0], Pass: strings.EqualFold(cmp.Or(groups[1:4]...), "pass"), Evidence: trimSeparators(r.fullValue())}, groups[0] != ""
}

// restates reports whether a record only repeats a criterion, as "B1: fails cleanly
// on bad input" does. Taken for a verdict, it would reject work that the judge passed.
func (r record) restates() bool {
	word := r.label[len(r.label)-2] + r.label[len(r.label)-1]
	return strings.EqualFold(word, "fails") && strings.IndexFunc(r.value, unicode.IsLetter) == 0
}

func failed(c doc.Judgment) bool { return !c.Pass }

// Evaluated is an evaluator's verdict on one card.
type Evaluated struct {
	Verdict      state.Verdict
	Criteria     []doc.Judgment
	AntiPatterns []string // ids of known ones that it saw
	Summary      string
}

var evaluationLabel = doc.Pattern(`^(?:((?i:summary|anti-?pattern))(?i:s)?` + colon + `|` + criterionLine + `)`)

// Evaluation reads an evaluator's message. A pass beside a failed criterion is a Fail,
// and a message that doesn't end in a signal says nothing at all.
func Evaluation(message string) Evaluated {
	said, lines := verdict(message, "VERIFICATION_PASS", "VERIFICATION_FAIL")
	e := Evaluated{Verdict: said}
	for _, r := range slices.DeleteFunc(records(lines, evaluationLabel()), record.restates) {
		switch c, ok := r.criterion(); {
		case ok:
			e.Criteria = append(e.Criteria, c)
		case strings.EqualFold(r.label[1], "summary"):
			e.Summary = clip(r.value + "\n" + joinLines(r.body))
		case !strings.HasPrefix(strings.ToLower(r.value), "no"):
			e.AntiPatterns = append(e.AntiPatterns, entryID().FindAllString(r.value, -1)...)
		}
	}
	if slices.ContainsFunc(e.Criteria, failed) {
		e.Verdict = state.Fail
	}
	e.Summary = cmp.Or(e.Summary, joinLines(lines))
	return e
}

// Reviewed is a reviewer's verdict on landed work, or on a document.
type Reviewed struct {
	Verdict  state.Verdict
	Findings []state.Finding
	Criteria []doc.Judgment
}

var reviewLabel = doc.Pattern(`^(?:(?:((?i:code|spec))[ _](?i:finding)|FINDING)(?: #?\d+)?` + colon + `|` + criterionLine + `)`)

// Review reads a reviewer's message. A code finding or a failed criterion makes it a
// Fail whatever the signal, and a Fail always has a finding to act on.
func Review(message string) Reviewed {
	said, lines := verdict(message, "REVIEW_PASS", "REVIEW_FAIL")
	review := Reviewed{Verdict: said}
	for _, r := range slices.DeleteFunc(records(lines, reviewLabel()), record.restates) {
		if c, ok := r.criterion(); ok {
			review.Criteria = append(review.Criteria, c)
		} else if unlessNone(r.value) != "" {
			review.Findings = append(review.Findings, r.finding())
		}
	}
	if slices.ContainsFunc(review.Criteria, failed) || slices.ContainsFunc(review.Findings, func(f state.Finding) bool { return !f.Spec }) {
		review.Verdict = state.Fail
	}
	if review.Verdict == state.Fail && len(review.Findings) == 0 {
		review.Findings = impliedFindings(review.Criteria, lines)
	}
	return review
}

var (
	// listedID is the first word of each item of a list such as "1.3 (the cache), 1.4 and 2.1".
	listedID = doc.Pattern(`(?:^|[,，、;&]|\band\b)[\s\x60]*([^\s,，、;&()\x60]+)`)
	// fileSuffix is what a reviewer adds to a file's name: its lines, or a remark.
	fileSuffix = doc.Pattern(`(?::\d+(?:[-–:]\d+)?)?\x60?(?: \([^)]*\))?$`)
)

func (r record) finding() state.Finding {
	f := state.Finding{Spec: strings.EqualFold(r.label[1], "spec"), Title: r.value}
	for i, id := range listedID().FindAllStringSubmatch(cmp.Or(r.take("Task"), r.take("Tasks")), -1) {
		if i == 0 {
			f.Task = id[1]
		} else {
			f.Others = append(f.Others, id[1])
		}
	}
	for _, file := range splitList(r.take("Files")) {
		f.Files = append(f.Files, fileSuffix().ReplaceAllString(file, ""))
	}
	f.Detail = joinLines(r.body)
	return f
}

// impliedFindings gives the findings of a failed review that lists none: its failed criteria,
// or else its prose.
func impliedFindings(criteria []doc.Judgment, lines []line) []state.Finding {
	var findings []state.Finding
	for _, c := range criteria {
		if failed(c) {
			task := c.ID[:max(0, strings.LastIndex(c.ID, "/"))]
			findings = append(findings, state.Finding{Title: c.ID + " is not met", Detail: c.Evidence, Task: task})
		}
	}
	if findings != nil {
		return findings
	}
	title := "The review failed without a reason"
	says := func(l line) bool { return !l.quoted && !l.blank() && !strings.HasPrefix(l.text, "#") }
	if first := slices.IndexFunc(lines, says); first >= 0 {
		title = shortTitle(lines[first].plain())
	}
	return []state.Finding{{Title: title, Detail: joinLines(lines)}}
}

func shortTitle(text string) string {
	const longest = 100
	if runes := []rune(clip(text)); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return clip(text)
}
