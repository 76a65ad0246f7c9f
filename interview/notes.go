package interview

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

const byteOrderMark = "\uFEFF"

// notes is a Markdown file that we share with people and other tools, edited line by line.
type notes struct {
	lines   []string
	bom     string
	newline string
}

func readNotes(text string) *notes {
	n := &notes{newline: "\n"}
	if rest, ok := strings.CutPrefix(text, byteOrderMark); ok {
		n.bom, text = byteOrderMark, rest
	}
	if strings.Contains(text, "\r\n") {
		n.newline = "\r\n"
	}
	if strings.TrimSpace(text) == "" {
		text = "# Progress"
	}
	for line := range strings.Lines(text) {
		n.lines = append(n.lines, strings.TrimRight(line, "\r\n"))
	}
	return n
}

func (n *notes) String() string {
	return n.bom + strings.Join(n.lines, n.newline) + n.newline
}

// fenced marks the lines of code blocks. A fence that never closes marks
// nothing, or it would hide every section that we add after it.
func (n *notes) fenced() []bool {
	marks := make([]bool, len(n.lines))
	fence, opened := "", 0
	for i, line := range n.lines {
		line = strings.TrimSpace(line)
		switch {
		case fence == "":
			fence, opened = doc.OpeningFence(line), i
		case doc.ClosesFence(line, fence):
			for j := opened; j <= i; j++ {
				marks[j] = true
			}
			fence = ""
		}
	}
	return marks
}

// section returns the lines under a second-level heading, without the blank ones at their end.
func (n *notes) section(heading string) (start, end int, found bool) {
	fenced := n.fenced()
	for i, line := range n.lines {
		title, isHeading := strings.CutPrefix(line, "## ")
		switch {
		case found && !fenced[i] && (isHeading || strings.HasPrefix(line, "# ")):
			return start, end, true
		case found && strings.TrimSpace(line) != "":
			end = i + 1
		case isHeading && !fenced[i] && strings.EqualFold(strings.TrimSpace(title), heading):
			start, end, found = i+1, i+1, true
		}
	}
	return start, end, found
}

// add puts lines at the end of a section, or of its subsection if one is named, making either as needed.
func (n *notes) add(heading, subheading string, added []string) {
	if len(added) == 0 {
		return
	}
	start, end, found := n.section(heading)
	if !found {
		n.lines = append(n.lines, "", "## "+heading)
		start, end = len(n.lines), len(n.lines)
	}
	if subheading != "" {
		if at := slices.Index(n.lines[start:end], subheading); at < 0 {
			added = slices.Concat([]string{"", subheading}, added)
		} else {
			end = n.subsectionEnd(start+at+1, end)
		}
	}
	n.lines = slices.Insert(n.lines, end, added...)
}

func (n *notes) subsectionEnd(start, limit int) int {
	fenced, end := n.fenced(), start
	for i := start; i < limit && (fenced[i] || !strings.HasPrefix(n.lines[i], "### ")); i++ {
		if strings.TrimSpace(n.lines[i]) != "" {
			end = i + 1
		}
	}
	return end
}

// fill writes a section's text unless it has some.
func (n *notes) fill(heading string, body []string) {
	if start, end, _ := n.section(heading); start == end {
		n.add(heading, "", slices.Concat([]string{""}, body))
	}
}

// extend adds the bullets that a section lacks.
func (n *notes) extend(heading string, texts []string) {
	has := map[string]bool{"": true}
	for _, b := range n.bullets(heading) {
		has[b.text], has[b.own] = true, true
	}
	var added []string
	for _, text := range texts {
		if text = normalize(text); !has[text] {
			has[text] = true
			added = append(added, item{text: text}.lines()...)
		}
	}
	n.add(heading, "", added)
}

// update gives each labelled bullet its value, and adds those that are missing.
// Items with one label take that label's bullets in order.
func (n *notes) update(heading, subheading string, items []item) {
	byKey := map[string][]bullet{}
	for _, b := range n.bullets(heading) {
		key := b.labelled().key()
		byKey[key] = append(byKey[key], b)
	}
	var added []string
	var changed []bullet
	for _, it := range items {
		it.text = normalize(it.text)
		same := byKey[it.key()]
		if len(same) == 0 {
			added = append(added, it.lines()...)
			continue
		}
		byKey[it.key()] = same[1:]
		if b := same[0]; b.labelled() != it {
			b.item = it
			changed = append(changed, b)
		}
	}
	// From the last to the first, so that the earlier positions stay true.
	slices.SortFunc(changed, func(a, b bullet) int { return b.start - a.start })
	for _, b := range changed {
		n.lines = slices.Replace(n.lines, b.start, b.end, b.lines()...)
	}
	n.add(heading, subheading, added)
}
