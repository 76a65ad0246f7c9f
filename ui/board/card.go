package board

import (
	"cmp"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/state"
	"flowgate/ui/markdown"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// cardText is the card as its builder got it, or else the task's text in the plan.
func cardText(card *state.Card) string {
	parts := []string{cmp.Or(card.Brief, card.Block)}
	if n := len(card.Attempts); n > 0 && card.Attempts[n-1].Fix != "" {
		parts = slices.Insert(parts, 0, "> As the builder of its fix "+card.Attempts[n-1].Fix+" got it.")
	}
	for _, note := range card.Notes {
		parts = append(parts, "> **Note from "+cmp.Or(note.By, "a person")+":** "+text.Line(note.Text))
	}
	return strings.Join(parts, "\n\n")
}

// cardView keeps one card's Markdown, parsed and painted.
type cardView struct {
	theme    *theme.Theme
	source   string
	blocks   []*markdown.Block
	renderer *markdown.Renderer
}

// painted is a message that only triggers a redraw.
type painted struct{}

// paneText returns the card at once, and the command that gives it its styles.
func (v *cardView) paneText(t *theme.Theme, source string, width int) (paneText, tea.Cmd) {
	var paint tea.Cmd
	if v.theme != t || v.source != source {
		*v = cardView{t, source, markdown.Parse(source).Blocks, markdown.NewRenderer(t)}
		for _, block := range v.blocks {
			v.renderer.Rows(block, width)
		}
		if job := v.renderer.Paint(v.blocks); job != nil {
			paint = func() tea.Msg { job(); return painted{} }
		}
	}
	blocks, renderer := v.blocks, v.renderer
	return paneText{len(blocks), func(i int) entry {
		block, gap := blocks[i], i > 0 && blocks[i].Gap
		if !gap {
			return entry{block.Source, func(width int) []string { return renderer.Rows(block, width) }}
		}
		return entry{"\n" + block.Source, func(width int) []string { return append([]string{""}, renderer.Rows(block, width)...) }}
	}}, paint
}

func writeDiff(w *textBuilder, card *state.Card) {
	t, diff := w.t, card.Diff
	if len(diff.Files) == 0 {
		if card.Status == state.Done {
			w.hint("No change is recorded for this task.")
		} else {
			w.hint("The task's changes appear here once they are built.")
		}
		return
	}
	w.addRows(text.Plural(len(diff.Files), "file") + "  " + t.Delta(diff.Added, diff.Removed))
	for _, file := range diff.Files {
		if file.New {
			file.Path += " (new)"
		}
		w.subtext(file.Path)
	}
	for line := range strings.Lines(diff.Patch) {
		if line = strings.TrimSuffix(line, "\n"); strings.HasPrefix(line, "diff ") {
			w.gap()
		}
		w.entries = append(w.entries, entry{line, func(width int) []string { return markdown.DiffLine(t, shorten(line), width) }})
	}
	if commit := cmp.Or(card.Commit, card.Work); diff.Cut || diff.Patch == "" {
		w.hint("Not all of the diff is kept here. To see it: git show " + commit)
	}
}
