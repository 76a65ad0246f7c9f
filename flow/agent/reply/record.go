package reply

import (
	"regexp"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// record is a line that starts with a label, and the lines under it, up to the next
// such line. Every structured part of a message has this form.
type record struct {
	label []string // the label's submatches
	value string   // the rest of its line
	body  []line
}

// colon ends a label.
const colon = `\s*[:：]\s*`

// records finds the records whose first line matches label. Lines before the first are dropped.
func records(lines []line, label *regexp.Regexp) []record {
	var found []record
	for _, l := range lines {
		if match, value := l.labelled(label); match != nil {
			found = append(found, record{label: match, value: value})
		} else if len(found) > 0 {
			last := &found[len(found)-1]
			last.body = append(last.body, l)
		}
	}
	return found
}

// labelled matches label, which may be bold, against the start of the line. The value
// keeps its own asterisks: they may be a glob's.
func (l line) labelled(label *regexp.Regexp) (match []string, value string) {
	if l.quoted {
		return nil, ""
	}
	text := unmarked(l.text)
	if rest, bold := strings.CutPrefix(text, "**"); bold {
		text = strings.Replace(rest, "**", "", 1)
	}
	if match = label.FindStringSubmatch(text); match == nil {
		return nil, ""
	}
	return match, clip(text[len(match[0]):])
}

// fullValue gives the value with the lines that continue it, up to a blank line or a signal.
func (r record) fullValue() string {
	end := slices.IndexFunc(r.body, func(l line) bool { return l.blank() || l.is(taskComplete) })
	if end < 0 {
		end = len(r.body)
	}
	return clip(r.value + "\n" + joinLines(r.body[:end]))
}

var fieldLabel = doc.Pattern(`^([A-Za-z]+)` + colon)

// take removes the first "name: value" line from the body, and gives its value.
func (r *record) take(name string) string {
	for i, l := range r.body {
		if match, value := l.labelled(fieldLabel()); match != nil && strings.EqualFold(match[1], name) {
			r.body = slices.Delete(r.body, i, i+1)
			return unlessNone(value)
		}
	}
	return ""
}

// none matches "None found.", and "none - the plan covers it", but not "None of them is tested".
var none = doc.Pattern(`(?i)^[ .。()*_\x60-]*$|^[ (*_\x60]*(?:(?:none|no|n/a|nothing)(?: (?:needed|required|found|new|further|to \w+))?|not (?:needed|required|applicable)|无)` +
	`[ )*_\x60]*(?:$|\.(?:\s|$)|[\n;—–，。]| - | \()`)

// unlessNone empties a value that only says there is none, with or without a reason.
func unlessNone(value string) string {
	if none().MatchString(value) {
		return ""
	}
	return value
}

// splitList splits a list of files or words at its commas.
func splitList(value string) []string {
	var list []string
	for name := range strings.FieldsFuncSeq(value, func(r rune) bool { return strings.ContainsRune(",，、", r) }) {
		if name = strings.Trim(name, " `"); name != "" {
			list = append(list, name)
		}
	}
	return list
}

// separators may stand between a verdict or an id and the words about it.
const separators = " \t-–—:：|*.,"

// trimSeparators removes the punctuation between a label or an id and the remark after it.
func trimSeparators(text string) string {
	return strings.TrimRight(strings.TrimLeft(text, separators), " |")
}
