package gate

import (
	"slices"
	"strings"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/markdown"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// updateBriefing turns to a new briefing if it has commands that the last did not
// show. Otherwise the reader keeps their place.
func (s *Screen) updateBriefing(d *state.Document) {
	old := s.briefing
	if d.Briefing == nil || old != nil && old.Briefing == d.Briefing {
		return
	}
	s.briefing = newBriefing(s.c, d.Briefing)
	s.briefing.revision = len(d.Revisions)
	switch {
	case old == nil:
	case s.onBriefing && old.selected().added.Field != "" && old.revision == s.briefing.revision:
		// An addition was changed. The sections above it may have grown or shrunk.
		s.briefing.pager = old.pager
		s.briefing.pager.Cursor = min(len(s.briefing.items)-1, old.pager.Cursor+s.briefing.firstAdded-old.firstAdded)
		return
	case slices.Equal(old.commandList(), s.briefing.commandList()):
		s.briefing.pager = old.pager
		return
	}
	s.visit(tabStop{mainPane, true})
}

func (s *Screen) briefingSheet(width int) kit.Sheet {
	items := s.briefing.items
	return kit.Sheet{
		Count: len(items),
		Text:  func(i int) string { return items[i].label + " " + items[i].command + " " + items[i].words },
		Rows: func(i int, selected bool) []string {
			return spaced(items[i].heading && i > 0, s.withGutter(s.briefing.itemRows(items[i], width), selected, false))
		},
	}
}

func (b *briefing) itemRows(it item, width int) []string {
	const labelWidth = 8
	t, words := b.c.Theme, text.Clean(it.words)
	switch {
	case it.heading:
		return theme.Paint(t.Title, text.Wrap(words, width))
	case it.forecast != nil:
		return b.timelineRows(it, width)
	case it.added.Field != "":
		return b.additionRows(it, width)
	case it.command != "":
		return b.commandRows(it, width)
	case it.label == "" && it.mark != "":
		return marked(t, it.mark, words, width)
	}
	prefix := ""
	if it.mark != "" {
		prefix = t.Mark(it.mark) + " "
	}
	if it.label != "" {
		prefix += t.Dim.Render(text.Pad(text.Truncate(text.Line(it.label), width/3), labelWidth)) + " "
	}
	return text.Hang(prefix, text.Wrap(words, width-text.Width(prefix)))
}

// commandRows never cuts or cleans a command: it is what the shell will get.
func (b *briefing) commandRows(it item, width int) []string {
	t := b.c.Theme
	var rows []string
	for line := range strings.SplitSeq(markdown.Reveal(it.command), "\n") {
		rows = append(rows, markdown.Fold(t, line, width-2)...)
	}
	rows = text.Hang(t.Accent.Render("$ "), rows)
	users := t.Dim.Render(text.Line(it.words))
	if last := len(rows) - 1; text.Width(rows[last])+2+text.Width(users) <= width {
		rows[last] = text.Spread(rows[last], users, width)
	} else {
		rows = append(rows, text.Spread("", users, width))
	}
	if tried := b.Tried[it.command]; tried != nil {
		rows = append(rows, text.Hang("  ", b.tryRows(tried, width-2))...)
	}
	return rows
}
