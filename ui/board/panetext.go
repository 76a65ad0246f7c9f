package board

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// entry is a line or a block of a pane's text. It is drawn only while it shows.
type entry struct {
	source string // what a search reads and a copy takes
	draw   func(width int) []string
}

// paneText is the text of a pane, which may be far longer than the pane.
type paneText struct {
	count int
	entry func(i int) entry
}

// textBuilder collects a pane's text.
type textBuilder struct {
	t       *theme.Theme
	run     *snapshot
	entries []entry
}

func newTextBuilder(run *snapshot) *textBuilder { return &textBuilder{t: run.c.Theme, run: run} }

func (w *textBuilder) paneText() paneText {
	return paneText{len(w.entries), func(i int) entry { return w.entries[i] }}
}

// hanging makes an entry of untrusted text, wrapped with a hanging indent after a styled prefix.
func hanging(lead string, style lipgloss.Style, words string) entry {
	return entry{stripStyles(lead) + words, func(width int) []string {
		return text.Hang(lead, theme.Paint(style, text.Wrap(text.Clean(shorten(words)), max(1, width-text.Width(lead)))))
	}}
}

// shorten truncates a very long line, so that drawing it stays fast.
func shorten(line string) string {
	const most = 2000
	if len(line) <= most {
		return line
	}
	return fmt.Sprintf("%s… (%s more bytes: y copies all)", strings.ToValidUTF8(line[:most], ""), text.Count(len(line)-most))
}

// add writes each line of words as an entry, the first after lead.
func (w *textBuilder) add(lead string, style lipgloss.Style, words string) {
	for _, line := range text.Lines(words) {
		w.entries = append(w.entries, hanging(lead, style, line))
		lead = text.Spaces(text.Width(lead))
	}
}

func (w *textBuilder) plain(words string) { w.add("", w.t.Plain, words) }

func (w *textBuilder) hint(words string) { w.add("", w.t.Dim, words) }

// subtext is quiet text under a marked line.
func (w *textBuilder) subtext(words string) { w.add("  ", w.t.Dim, words) }

func (w *textBuilder) mark(m theme.Mark, words string) { w.add(w.t.Mark(m)+" ", w.t.Plain, words) }

// quote is what a command or an agent wrote, set off by a rule.
func (w *textBuilder) quote(output string) {
	lead := "  " + w.t.Faint.Render("│") + " "
	for _, line := range text.Lines(output) {
		quoted := hanging(lead, w.t.Dim, line)
		quoted.source = line
		w.entries = append(w.entries, quoted)
	}
}

func (w *textBuilder) gap() {
	if len(w.entries) > 0 {
		w.addRows("")
	}
}

func (w *textBuilder) heading(words string) {
	w.gap()
	w.add("", w.t.Bold, words)
}

// addRows adds rows that are ready.
func (w *textBuilder) addRows(rows ...string) {
	for _, row := range rows {
		w.entries = append(w.entries, entry{stripStyles(row), func(int) []string { return []string{row} }})
	}
}

// live adds a row that is drawn anew for each frame, as its clock runs.
func (w *textBuilder) live(r func() row) {
	now := r()
	w.entries = append(w.entries, entry{stripStyles(now.name + " " + now.note), func(width int) []string { return []string{r().draw("", width)} }})
}

// stripStyles removes the colour codes from a line.
func stripStyles(styled string) string { return text.Clean(styled) }
