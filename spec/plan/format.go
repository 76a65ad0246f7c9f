package plan

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
)

// style is how a plan writes a task. The zero style is flowgate's own.
type style struct {
	dialect string
	like    item   // the task to resemble
	lead    string // what comes before the checkbox: indentation and a bullet
}

// Format writes a task in flowgate's format. No text in a field can end up as
// another field or another task.
func Format(t Task) string {
	return strings.Join(style{}.write(t), "\n") + "\n"
}

func (s style) write(t Task) []string {
	lines := []string{s.head(t)}
	margin := s.lead[:len(s.lead)-len(strings.TrimLeftFunc(s.lead, unicode.IsSpace))] + "  "
	if s.like.level > 0 {
		lines, margin = append(lines, ""), ""
	}
	own := s.dialect == "" || s.dialect == CurdX
	add := func(label, value string) {
		value = strings.TrimSpace(printable(value))
		if value == "" {
			return
		}
		if own {
			label = "**" + label + "**"
		}
		if !strings.Contains(value, "\n") {
			lines = append(lines, margin+"- "+label+": "+value)
			return
		}
		lines = append(lines, margin+"- "+label+":")
		for line := range strings.SplitSeq(value, "\n") {
			lines = append(lines, strings.TrimRight(margin+"  > "+line, " "))
		}
	}
	if s.dialect == CurdX {
		t.Do = cmp.Or(strings.TrimSpace(printable(t.Do)), oneLine(t.Title), t.ID)
	}
	add("Do", t.Do)
	add("Files", codeList(t.Files))
	add("Depends", dependsText(t))
	add("Done when", t.DoneWhen)
	add("Verify", checkText(t))
	add("Commit", commitText(t))
	cite := func(label string, list []string) {
		if value := oneLine(strings.Join(list, ", ")); value != "" && (own || s.dialect == Kiro) {
			lines = append(lines, margin+"- _"+label+": "+value+"_")
		} else {
			add(label, value)
		}
	}
	cite("Requirements", t.Cites)
	cite("Design", t.Design)
	if s.dialect == Ralphex {
		lines = append(lines, "- "+box(t.Ticked)+" Complete this task")
	}
	return lines
}

func dependsText(t Task) string {
	if t.Depends == nil {
		return ""
	}
	return cmp.Or(oneLine(strings.Join(t.Depends, ", ")), "none")
}

func checkText(t Task) string { return cmp.Or(t.Check.Text, codeBlock(t.Check.Command)) }

func commitText(t Task) string {
	if t.NoCommit {
		return "None"
	}
	return codeSpan(oneLine(t.Subject))
}

// taggedTitle escapes a title whose own start would read as a tag.
func taggedTitle(t Task) string {
	title := oneLine(t.Title)
	if strings.HasPrefix(title, "[") || strings.HasPrefix(title, "(P)") {
		title = `\` + title
	}
	return oneLine(tags(t) + " " + title)
}

func (s style) head(t Task) string {
	id := oneLine(t.ID)
	switch {
	case id == "":
	case s.like.hasTaskWord || s.like.level > 0 || s.dialect == Conductor:
		id = "Task " + id + ":"
	case isInteger(id):
		id += "."
	}
	head := oneLine(id + " " + taggedTitle(t))
	if s.like.level > 0 {
		// In a heading, these would read as its tick.
		head = strings.NewReplacer("[x]", "(x)", "[X]", "(X)", "[ ]", "( )", "✅", "✓").Replace(head)
		if t.Ticked && s.dialect != Ralphex {
			head += " [x]"
		}
		return strings.Repeat("#", s.like.level) + " " + head
	}
	if s.like.bold {
		head = "**" + head + "**"
	}
	return cmp.Or(s.lead, "- ") + box(t.Ticked) + " " + head
}

func tags(t Task) string {
	tags := ""
	if t.Parallel {
		tags = "[P] "
	}
	switch t.Kind {
	case Verify, Red, Green, Yellow, Human, Delivery:
		tags += "[" + strings.ToUpper(string(t.Kind)) + "]"
	case Reality:
		tags += "[VF]"
	case Fix:
		tags += "[" + oneLine("FIX "+strings.NewReplacer("[", "", "]", "").Replace(t.FixOf)) + "]"
	case Ordinary:
	}
	return tags
}

func box(done bool) string {
	if done {
		return "[x]"
	}
	return "[ ]"
}

// printable leaves LF as the only line end, and no control character but tabs.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, doc.Text([]byte(text)))
}

func oneLine(text string) string { return strings.Join(strings.Fields(printable(text)), " ") }

// codeSpan marks one line as code. It is empty for an empty line.
func codeSpan(code string) string {
	if code == "" {
		return ""
	}
	return excerpt.Span(code)
}

// codeBlock marks a command as code: a span for one line, a fence for more.
func codeBlock(command string) string {
	if !strings.Contains(command, "\n") {
		return codeSpan(command)
	}
	return "````sh\n" + command + "\n````"
}

func codeList(entries []string) string {
	spans := make([]string, len(entries))
	for i, entry := range entries {
		spans[i] = codeSpan(oneLine(entry))
	}
	return strings.Join(spans, ", ")
}

var repeatSuffix = doc.Pattern(`_\d+$`)

// NextID returns an unused id for a task that follows from the task with the key
// parent: 1.3.1 after 1.3, but T012a after T012 and 7a after 7 in the dialects
// that count so. taken, if not nil, knows of ids that are not in the plan yet.
func (p *Plan) NextID(parent string, taken func(string) bool) string {
	base := repeatSuffix().ReplaceAllString(parent, "")
	if i, known := p.index[parent]; known || parent == "" {
		if !known {
			i = len(p.Tasks) - 1
		}
		base = "0.0"
		for _, t := range slices.Backward(p.Tasks[:i+1]) {
			if t.ID != "" {
				base = t.ID
				break
			}
		}
	}
	free := func(id string) bool {
		_, used := p.index[id]
		isGroup := slices.ContainsFunc(p.groups, func(g *item) bool { return g.id == id })
		return !used && !isGroup && (taken == nil || !taken(id))
	}
	if p.Dialect != CurdX && p.Dialect != OpenSpec && isInteger(strings.TrimPrefix(base, "T")) {
		for letter := 'a'; letter <= 'z'; letter++ {
			if id := base + string(letter); free(id) {
				return id
			}
		}
		base += "z"
	}
	for n := 1; ; n++ {
		if id := base + "." + strconv.Itoa(n); free(id) {
			return id
		}
	}
}
