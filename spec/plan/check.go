package plan

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// Check is a task's Verify field.
type Check struct {
	Text    string `json:"text,omitempty"`    // as written
	Command string `json:"command,omitempty"` // a bash script; empty unless Text is only code
	Judged  bool   `json:"judged"`            // an exit status cannot decide, so an agent does
	Why     string `json:"why,omitempty"`     // why it is judged
}

var betweenSpans = doc.Pattern(`^(?:[\s\p{Zs},;.，、。*+-]|\d+[.)]|&&|\band\b|\bthen\b)*$`)

// ParseCheck decides whether a Verify field is a command, and whether its exit
// status can be trusted.
func ParseCheck(text string) Check {
	text = strings.TrimSpace(text)
	if text == "" {
		return Check{Judged: true, Why: "it has no Verify"}
	}
	steps, why := codeSteps(text)
	if why != "" {
		return Check{Text: text, Judged: true, Why: why}
	}
	check := Check{Text: text}
	var options shellOptions
	canFail := false
	for _, s := range steps {
		if why := s.notACommand(); why != "" {
			return Check{Text: text, Judged: true, Why: why}
		}
		if hiding := options.hiddenInList(s.stmts); hiding != "" {
			check.Judged, check.Why = true, "its Verify hides failure with "+hiding
		}
		canFail = canFail || !cannotFail(s.stmts)
	}
	if !canFail && !check.Judged {
		check.Judged, check.Why = true, "its Verify cannot fail"
	}
	check.Command = script(steps)
	if _, ok := parseStep(check.Command); !ok {
		return Check{Text: text, Judged: true, Why: notShell}
	}
	return check
}

const (
	hasProse = "its Verify has prose"
	notShell = "its Verify is not a shell command"
)

// codeSteps returns the steps of a text that is only code, or why it is not.
func codeSteps(text string) (steps []step, why string) {
	lines, _ := doc.Lines(text)
	for len(lines) > 0 {
		read, start := spanSteps, 0
		if lines[0].Kind == doc.Fence {
			read, start = fenceSteps, 1
		}
		end := len(lines)
		if next := slices.IndexFunc(lines[start:], func(l doc.Line) bool { return l.Kind == doc.Fence }); next >= 0 {
			end = start + next
		}
		more, why := read(lines[:end])
		if why != "" {
			return nil, why
		}
		steps, lines = append(steps, more...), lines[min(end+start, len(lines)):]
	}
	if len(steps) == 0 {
		return nil, hasProse
	}
	return steps, ""
}

func spanSteps(lines []doc.Line) (steps []step, why string) {
	spans, prose := doc.Spans(doc.Join(lines))
	if !betweenSpans().MatchString(strings.Join(prose, " ")) {
		return nil, hasProse
	}
	for _, span := range spans {
		s, ok := parseStep(strings.TrimPrefix(span, "$ "))
		if !ok {
			return nil, notShell
		}
		// Each span of a list starts where the reader would: at the root.
		s.inSubshell = strings.HasPrefix(s.source, "cd ") && strings.ContainsAny(s.source, "&;")
		steps = append(steps, s)
	}
	return steps, ""
}

func fenceSteps(lines []doc.Line) (steps []step, why string) {
	language := strings.ToLower(strings.Trim(lines[0].Content, "`~ "))
	source := dedent(lines[1:])
	if strings.HasPrefix(source, "$ ") && strings.Count(source, "\n") == strings.Count(source, "\n$ ") {
		source = strings.ReplaceAll(source[2:], "\n$ ", "\n")
	}
	whole, ok := parseStep(source)
	if !ok || !slices.Contains([]string{"", "sh", "bash", "shell", "zsh", "console"}, language) {
		return nil, notShell
	}
	return whole.byLine(), ""
}

// script joins steps so that the first failure ends it. "set -e" would not: it
// overlooks a failure on the left of "&&" and under "!".
func script(steps []step) string {
	if len(steps) == 1 {
		return steps[0].source
	}
	parts := make([]string, len(steps))
	for i, s := range steps {
		source := s.source
		if strings.ContainsAny(source, "#\n") || strings.HasSuffix(source, "&") || strings.HasSuffix(source, ";") {
			source += "\n"
		}
		switch {
		case s.inSubshell:
			source = "(" + source + ")"
		case strings.HasSuffix(source, "\n"):
			source = "{ " + source + "}"
		case strings.Contains(source, "||") || len(s.stmts) > 1:
			source = "{ " + source + "; }"
		}
		parts[i] = source
	}
	return strings.Join(parts, " && ")
}

var asksOnlyForSuccess = doc.Pattern(`(?i)^(?:(?:all|both|each|every|the|commands?|checks?|must|should|exits?|with|code|status|pass(?:es)?|succeeds?|0|zero)\b[\s.,]*)*$`)

// checkInTitle returns the command that a checkpoint's title ends with, unless
// there is none. A Verify that asks for more than success still needs a judge.
func checkInTitle(title string, written Check) Check {
	text := title
	if colon := strings.IndexAny(title, ":：`"); colon >= 0 {
		text = strings.TrimSpace(strings.TrimLeft(title[colon:], ":："))
		if lead := strings.TrimSpace(title[:colon]); title[colon] == '`' && lead != "" && !strings.EqualFold(lead, "run") {
			return written
		}
	}
	check := parseBareCheck(text)
	if check.Command == "" {
		return written
	}
	if !asksOnlyForSuccess().MatchString(written.Text) {
		written.Command = check.Command
		return written
	}
	return check
}
