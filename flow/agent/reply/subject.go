package reply

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"flowgate/spec/doc"
)

// specialToGit matches a subject that git itself would act on: a comment, which it
// drops, or a mark for autosquash, which folds the commit into another.
var specialToGit = doc.Pattern(`^(?:#|(?:fixup|squash|amend)!)`)

// commitSubject returns text as the first line of a commit, or "" if it can't be one.
func commitSubject(text string) string {
	const longest = 100
	text, _, _ = strings.Cut(text, "\n")
	for _, quote := range []string{"`", `"`} {
		if inner, whole := strings.CutPrefix(text, quote); whole && strings.Index(inner, quote) == len(inner)-1 && inner != "" {
			text = inner[:len(inner)-1]
		}
	}
	text = strings.Join(strings.Fields(text), " ")
	if utf8.RuneCountInString(text) > longest || specialToGit().MatchString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return ""
	}
	return text
}
