package doc

import (
	"strings"
	"unicode"
)

// LineKind says whether a line can carry structure.
type LineKind uint8

// Only Prose lines hold headings, tasks and ids.
const (
	Prose   LineKind = iota
	Fence            // opens or closes a code block
	Code             // inside a code block
	Comment          // inside an HTML comment
)

// Line is one line of a document.
type Line struct {
	Text    string // as written, without its line end
	Content string // without the space around it
	Indent  int    // in columns
	Kind    LineKind
}

// Heading returns the line's level and title, or 0 if it is no heading.
func (l Line) Heading() (level int, title string) {
	rest := strings.TrimLeft(l.Content, "#")
	level = len(l.Content) - len(rest)
	title = strings.TrimSpace(rest)
	if l.Kind != Prose || l.Indent > 1 || level == 0 || level > 6 || title == rest {
		return 0, ""
	}
	if open := strings.TrimRight(title, "#"); strings.HasSuffix(open, " ") {
		title = strings.TrimSpace(open)
	}
	return level, title
}

// Item returns what follows the line's bullet or number, and whether it has one.
func (l Line) Item() (string, bool) {
	rest := strings.TrimLeft(l.Content, "0123456789")
	markers := "-*+"
	if len(rest) < len(l.Content) {
		markers = ".)"
	}
	if rest == "" || !strings.Contains(markers, rest[:1]) {
		return l.Content, false
	}
	if text := strings.TrimSpace(rest[1:]); len(text) < len(rest)-1 {
		return text, true
	}
	return l.Content, false
}

// Lines splits a text and marks its code and comments. It also returns the line
// number of a fence that is never closed, or 0.
func Lines(text string) (lines []Line, unclosed int) {
	lines = make([]Line, 0, strings.Count(text, "\n")+1)
	var open fence
	comment, lastCommentEnd, offset := false, strings.LastIndex(text, "-->"), 0
	for raw := range strings.Lines(text) {
		line := newLine(strings.TrimSuffix(raw, "\n"))
		if open.marker != "" && open.endsWithItsList(line, lines[len(lines)-1]) {
			open = fence{}
		}
		switch marker := OpeningFence(line.Content); {
		case open.marker != "":
			line.Kind = Code
			open.outdented = open.outdented || line.Indent == 0 && line.Content != ""
			if ClosesFence(line.Content, open.marker) && line.Indent < open.indent+4 {
				line.Kind, open = Fence, fence{}
			}
		case comment || strings.HasPrefix(line.Content, "<!--") && offset <= lastCommentEnd:
			line.Kind, comment = Comment, !strings.Contains(raw, "-->")
		case marker != "":
			line.Kind, open = Fence, fence{marker: marker, indent: line.Indent, line: len(lines) + 1}
		}
		lines = append(lines, line)
		offset += len(raw)
	}
	markHereDocuments(lines)
	return lines, open.line
}

// markHereDocuments marks as code the pull request bodies that plans quote with
// "$(cat <<'EOF'" and no fence, headings and checklists included.
func markHereDocuments(lines []Line) {
	start := 0
	for i, line := range lines {
		switch {
		case line.Kind == Prose && strings.Contains(line.Content, "$(cat <<") && strings.HasSuffix(strings.TrimRight(line.Content, `'"`), "EOF"):
			start = i + 1
		case start > 0 && line.Content == "EOF" && line.Kind == Prose:
			for ; start <= i; start++ {
				lines[start].Kind = Code
			}
			start = 0
		case start > 0 && numberedBox().MatchString(line.Content):
			start = 0 // never closed: it must not hide the next task
		}
	}
}

var numberedBox = Pattern(`^[-*+]\s+\[.\]\W*(?:Task |T)?\d[\d.]`)

func newLine(text string) Line {
	line := Line{Text: text, Content: strings.TrimSpace(text)}
	for _, r := range text {
		switch {
		case r == '\t':
			line.Indent += 4 - line.Indent%4
		case r == '\u3000':
			line.Indent += 2
		case unicode.IsSpace(r):
			line.Indent++
		default:
			return line
		}
	}
	return line
}

type fence struct {
	marker       string
	indent, line int
	outdented    bool
}

// endsWithItsList reports whether the list item that holds the fence is over.
// Authors nest fences of one length, which leaves the last of them open.
func (f fence) endsWithItsList(line, previous Line) bool {
	return f.indent >= 2 && !f.outdented && previous.Content == "" &&
		(strings.HasPrefix(line.Text, "## ") || len(line.Text) > 3 && line.Indent == 0 && line.Text[1:3] == " [")
}

// Join returns the lines' text.
func Join(lines []Line) string {
	var b strings.Builder
	for i, line := range lines {
		if i > 0 {
			b.WriteByte('\n')
		}
		b.WriteString(line.Text)
	}
	return b.String()
}

// Spans returns a text's code spans and the prose around them. There is one
// more piece of prose than there are spans.
func Spans(text string) (spans, prose []string) {
	type run struct{ start, end, closer int }
	var runs []run
	latest := map[int]int{}
	for i := 0; i < len(text); i++ {
		if text[i] != '`' {
			continue
		}
		size := len(text[i:]) - len(strings.TrimLeft(text[i:], "`"))
		if previous, ok := latest[size]; ok {
			runs[previous].closer = len(runs)
		}
		latest[size] = len(runs)
		runs = append(runs, run{start: i, end: i + size})
		i += size
	}
	from := 0
	for _, r := range runs {
		if r.start >= from && r.closer > 0 {
			prose = append(prose, text[from:r.start])
			spans = append(spans, strings.TrimSpace(text[r.end:runs[r.closer].start]))
			from = runs[r.closer].end
		}
	}
	return spans, append(prose, text[from:])
}

// Section is a heading and the text up to the next heading of any level.
type Section struct {
	Level int // 0 for the text before the first heading
	Title string
	Body  string
	Line  int
}

// Sections splits a text at its headings.
func Sections(text string) []Section {
	lines, _ := Lines(text)
	var sections []Section
	current, start := Section{Line: 1}, 0
	finish := func(end int) {
		current.Body = strings.Trim(Join(lines[start:end]), "\n")
		if current.Level > 0 || strings.TrimSpace(current.Body) != "" {
			sections = append(sections, current)
		}
	}
	for i, line := range lines {
		if level, title := line.Heading(); level > 0 {
			finish(i)
			current, start = Section{Level: level, Title: title, Line: i + 1}, i+1
		}
	}
	finish(len(lines))
	return sections
}

// markdown writes the section under a heading of the given level.
func (s Section) markdown(level int) string {
	if s.Level == 0 {
		return s.Body
	}
	return strings.TrimSpace(strings.Repeat("#", min(level, 6)) + " " + s.Title + "\n\n" + s.Body)
}
