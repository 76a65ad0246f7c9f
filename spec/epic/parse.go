package epic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"flowgate/spec/doc"
)

var (
	specHeading = doc.Pattern(`(?i)^(spec\s*)?(\d{1,5})\s*[.:：)、—–-]\s*(\S.*)$`)
	boldLabel   = doc.Pattern(`^\*\*([^*]+?)(?:[:：]\*\*|\*\*(?: \([^)]*\))?[:：])\s*(.*)$`)
	epicPrefix  = doc.Pattern(`(?i)^epic\s*[:：]\s*`)
)

// The fields that we read, each by the words that its label may start with.
var (
	goalLabels       = []string{"goal", "目标"}
	boundariesLabels = []string{"boundar", "scope", "边界", "范围"}
	interfacesLabels = []string{"interface", "接口"}
	dependsLabels    = []string{"depend", "依赖"}
)

// Parse reads an epic, as doc.Text gives it. A spec is a heading such as
// "### 1. name" or "## Spec 1: Name", and its fields are bold labels or
// subheadings. Parse takes any text; Lint says what is wrong with it.
func Parse(text string) Epic {
	text = strings.ReplaceAll(text, "\u00a0", " ") // as pasted from a web page
	var e Epic
	var goal string
	for _, s := range doc.Sections(text) {
		switch title := strings.ToLower(s.Title); {
		case s.Level == 1 && e.Name == "":
			e.Name = epicPrefix().ReplaceAllString(s.Title, "")
		case s.Level == 2 && (title == "vision" || title == "愿景"):
			e.Vision = trimmed(s.Body)
		case s.Level == 2 && startsWith(title, goalLabels):
			goal = trimmed(s.Body)
		}
	}
	e.Vision = cmp.Or(e.Vision, goal)

	lines := linesOf(text)
	var depends []string
	for i := 0; i < len(lines); i++ {
		if s, body, ok := specAt(lines, i); ok {
			e.Specs = append(e.Specs, s)
			depends = append(depends, field(body, dependsLabels))
			i += len(body)
		}
	}
	e.link(depends)
	return e
}

// specAt reads the spec whose heading is lines[i], if it is one.
func specAt(lines []doc.Line, i int) (s Spec, body []doc.Line, ok bool) {
	level, title := lines[i].Heading()
	match := specHeading().FindStringSubmatch(title)
	if level < 2 || match == nil {
		return s, nil, false
	}
	body = lines[i+1:]
	end := slices.IndexFunc(body, func(line doc.Line) bool { return endsSpec(line, level) })
	if end >= 0 {
		body = body[:end]
	}
	s = Spec{
		Name: nameOf(match[3]), Text: trimmed(doc.Join(body)), line: i + 1,
		Goal: field(body, goalLabels), Boundaries: field(body, boundariesLabels), Interfaces: field(body, interfacesLabels),
	}
	s.number, _ = strconv.Atoi(match[2])
	// Risks and notes are numbered too, but have none of a spec's fields.
	return s, body, match[1] != "" || s.Goal+s.Boundaries+s.Interfaces+field(body, dependsLabels) != ""
}

// endsSpec also stops at a spec below a numbered chapter, such as "## 2. Specs".
func endsSpec(line doc.Line, specLevel int) bool {
	level, title := line.Heading()
	return level > 0 && (level <= specLevel || level <= 3 && specHeading().MatchString(title))
}

// nameOf makes a name from a heading's title: its code span if it starts with one, or its words.
func nameOf(title string) string {
	const longest = 64
	if spans, _ := doc.Spans(title); len(spans) > 0 && title[0] == '`' {
		title = spans[0]
	}
	title = parenthesised().ReplaceAllString(strings.ToLower(title), "")
	name := strings.Join(strings.FieldsFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "-")
	return strings.Trim(strings.ToValidUTF8(name[:min(len(name), longest)], ""), "-")
}

// field returns the text under the first of a spec's labels that starts with
// one of these words. A bold label's text ends at the next label, and a
// subheading's at the next heading.
func field(body []doc.Line, words []string) string {
	for i, line := range body {
		label, rest, isHeading := labelOf(line)
		if !startsWith(strings.ToLower(label), words) {
			continue
		}
		below := body[i+1:]
		if end := slices.IndexFunc(below, func(next doc.Line) bool { return endsField(next, line, isHeading) }); end >= 0 {
			below = below[:end]
		}
		return trimmed(rest + "\n" + doc.Join(below))
	}
	return ""
}

func endsField(line, opener doc.Line, underHeading bool) bool {
	label, _, isHeading := labelOf(line)
	_, listed := line.Item()
	_, openerListed := opener.Item()
	return isHeading || label != "" && !underHeading && (!listed || openerListed)
}

func labelOf(line doc.Line) (label, rest string, isHeading bool) {
	if level, title := line.Heading(); level > 0 {
		return title, "", true
	}
	text, _ := line.Item()
	if match := boldLabel().FindStringSubmatch(text); match != nil && line.Kind == doc.Prose && line.Indent < 2 {
		return match[1], match[2], false
	}
	return "", "", false
}

func startsWith(label string, words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(label, word) })
}

// trimmed drops the rule that often ends a section.
func trimmed(text string) string {
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), "\n---"))
}
