package tui

import (
	"slices"
	"strings"
	"time"

	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
)

// history is the latest of what happened, in sentences.
type history struct {
	entries []historyEntry
	dropped int
	away    int // the last event before this viewer left, if they then missed any
}

type historyEntry struct {
	seq   int
	at    time.Time
	words string
}

func (s *history) add(st *state.State, e state.Event) {
	const kept = 2000
	if words := narrate.Event(st, e); words != "" {
		s.entries = append(s.entries, historyEntry{e.Seq, e.At, words})
	}
	if len(s.entries) > 2*kept {
		s.entries, s.dropped = slices.Delete(s.entries, 0, kept), s.dropped+kept
	}
}

// after is the index of the first entry about an event after seq.
func (s *history) after(seq int) int {
	i, _ := slices.BinarySearchFunc(s.entries, seq+1, func(entry historyEntry, seq int) int { return entry.seq - seq })
	return i
}

// missed marks where a viewer left, and reports whether anything happened
// between then and their return.
func (s *history) missed(lastSeen int, returned time.Time) bool {
	if first := s.after(lastSeen); lastSeen > 0 && first < len(s.entries) && s.entries[first].at.Before(returned) {
		s.away = lastSeen
	}
	return s.away > 0
}

// newHistoryPage shows the history at its end: all of it, or only what the viewer missed.
func newHistoryPage(c *kit.Context, s *history, missed bool) *textPage {
	title, from := "What happened", 0
	if missed {
		title, from = "While you were away", s.away
	}
	return &textPage{
		c: c, title: title, empty: "Each step of the work will be listed here.",
		note:  func() string { return historyNote(c, s, from) },
		count: func() int { return len(s.entries) - s.after(from) },
		rows: func(i int) []string {
			entry := s.entries[min(s.after(from)+i, len(s.entries)-1)]
			layout := "15:04  "
			if c.Now.Sub(entry.at) > 20*time.Hour {
				layout = "Jan _2 15:04  "
			}
			return text.Hang(c.Theme.Dim.Render(entry.at.Local().Format(layout)), indented(entry.words, kit.Inner(c.Width)-len(layout)))
		},
	}
}

func historyNote(c *kit.Context, s *history, from int) string {
	var cut, progress string
	if s.dropped > 0 && s.after(from) == 0 {
		cut = "only the latest"
	}
	if p := c.State.Progress(); p.Total > 0 {
		progress = text.Count(p.Done) + " of " + text.Plural(p.Total, "task") + " done"
	}
	return c.Theme.Join(cut, progress)
}

// indented wraps each line under its own indent.
func indented(s string, width int) []string {
	var rows []string
	for _, line := range text.Lines(s) {
		words := strings.TrimLeft(line, " ")
		indent := min(len(line)-len(words), width/2)
		rows = append(rows, text.Hang(text.Spaces(indent), text.Wrap(words, width-indent))...)
	}
	return rows
}
