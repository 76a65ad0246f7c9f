package demo

import (
	"regexp"
	"slices"
	"strings"
	"text/template"
)

// reply renders a scene's final message, a template that may call the playback's exported methods.
func (t *playback) reply(text string) (string, error) {
	form, err := template.New("reply").Parse(text)
	if err != nil {
		return "", err
	}
	var message strings.Builder
	err = form.Execute(&message, t)
	return strings.TrimSpace(message.String()), err
}

// Heard reports whether the prompt has these words.
func (t *playback) Heard(words string) bool { return strings.Contains(t.call.Prompt, words) }

// Given is the id of the card's experience entry whose title begins so, or "".
func (t *playback) Given(title string) string {
	if found := regexp.MustCompile(`\b([PAL]\d+) ` + regexp.QuoteMeta(title)).FindStringSubmatch(t.call.Prompt); found != nil {
		return found[1]
	}
	return ""
}

// Verdict is PASS if every command of the scene succeeded, and otherwise FAIL.
func (t *playback) Verdict() string { return t.Of("") }

// Of is the verdict of just the commands that end with a word.
func (t *playback) Of(word string) string {
	if slices.ContainsFunc(t.runs, func(r run) bool { return strings.HasSuffix(r.command, word) && r.Exit != 0 }) {
		return "FAIL"
	}
	return "PASS"
}

// LastLine is how the last command's output ended.
func (t *playback) LastLine() string {
	output := strings.TrimSpace(t.runs[len(t.runs)-1].Output)
	return output[strings.LastIndex(output, "\n")+1:]
}

// Criteria lists the ids of the cards' criteria that the prompt wants judged.
func (t *playback) Criteria() (ids []string) {
	asked, _, _ := strings.Cut(t.call.Prompt, "## How to judge")
	for _, found := range regexp.MustCompile(`(?m)^[ -]*((?:\S+/)?[HB]\d+)\b`).FindAllStringSubmatch(asked, -1) {
		ids = append(ids, found[1])
	}
	return ids
}

type comment struct {
	Number int
	text   string // on one line
}

// Comments are those that a revision was asked for.
func (t *playback) Comments() (comments []comment) {
	prompt := t.call.Prompt
	opening := regexp.MustCompile("(?m)^(?:It says|Comment \\d+, on the whole document):\n\n(```+).*\n")
	for at := opening.FindStringSubmatchIndex(prompt); at != nil; at = opening.FindStringSubmatchIndex(prompt) {
		var text string
		text, prompt, _ = strings.Cut(prompt[at[1]:], "\n"+prompt[at[2]:at[3]])
		comments = append(comments, comment{len(comments) + 1, strings.Join(strings.Fields(text), " ")})
	}
	return comments
}
