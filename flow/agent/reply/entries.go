package reply

import (
	"cmp"

	"flowgate/spec/doc"
	"flowgate/spec/experience"
)

var entryLabel = doc.Pattern(`^(PATTERN|ANTI-?PATTERN|LESSON|PLANNING)` + colon)

// Entries reads a curator's message. The entries have no id, track or task yet.
func Entries(message string) []experience.Entry {
	var entries []experience.Entry
	for _, r := range records(split(message), entryLabel()) {
		if unlessNone(r.value) == "" {
			continue
		}
		entry := experience.Entry{
			Kind: entryKind(r.label[1]), Title: r.value,
			Tech: splitList(r.take("Tech")), Files: splitList(r.take("Files")), FailureContext: r.take("When"),
		}
		entry.Body = cmp.Or(joinLines(r.body), entry.Title)
		entries = append(entries, entry)
	}
	return entries
}

func entryKind(label string) experience.Kind {
	switch label {
	case "PATTERN":
		return experience.Pattern
	case "LESSON":
		return experience.Lesson
	case "PLANNING":
		return experience.Planning
	default:
		return experience.AntiPattern
	}
}
