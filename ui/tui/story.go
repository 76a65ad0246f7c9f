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

// story is the latest of what happened, in sentences.
type story struct {
	told    []sentence
	dropped int
	away    int // the last event before this viewer left, if they then missed any
}

type sentence struct {
	seq   int
	at    time.Time
	words string
}

func (s *story) tell(st *state.State, e state.Event) {
	const kept = 2000
	if words := narrate.Event(st, e); words != "" {
		s.told = append(s.told, sentence{e.Seq, e.At, words})
	}
	if len(s.told) > 2*kept {
		s.told, s.dropped = slices.Delete(s.told, 0, kept), s.dropped+kept
	}
}

// after is the index of the first sentence about an event after seq.
func (s *story) after(seq int) int {
	i, _ := slices.BinarySearchFunc(s.told, seq+1, func(told sentence, seq int) int { return told.seq - seq })
	return i
}

// missed marks where a viewer left, and reports whether anything was told
// between then and their return.
func (s *story) missed(lastSeen int, returned time.Time) bool {
	if first := s.after(lastSeen); lastSeen > 0 && first < len(s.told) && s.told[first].at.Before(returned) {
		s.away = lastSeen
	}
	return s.away > 0
}

// newStorySheet shows the story at its end: all of it, or only what the viewer missed.
func newStorySheet(c *kit.Context, s *story, missed bool) *sheet {
	title, from := "What happened", 0
	if missed {
		title, from = "While you were away", s.away
	}
	return &sheet{
		c: c, title: title, empty: "Each step of the work will be told here.",
		note:  func() string { return storyNote(c, s, from) },
		count: func() int { return len(s.told) - s.after(from) },
		rows: func(i int) []string {
			told := s.told[min(s.after(from)+i, len(s.told)-1)]
			layout := "15:04  "
			if c.Now.Sub(told.at) > 20*time.Hour {
				layout = "Jan _2 15:04  "
			}
			return text.Hang(c.Theme.Dim.Render(told.at.Local().Format(layout)), indented(told.words, kit.Inner(c.Width)-len(layout)))
		},
	}
}

func storyNote(c *kit.Context, s *story, from int) string {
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
