package changes

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"flowgate/flow/diff"
	"flowgate/ui/kit"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

var titles = [panes]string{diffPane: "Diff", filesPane: "Files", requestsPane: "Requests", findingsPane: "Findings", proposalPane: "New tasks"}

// View implements kit.Screen.
func (s *Screen) View() string {
	t, width := s.c.Theme, s.c.Width
	var rows []string
	switch {
	case !s.c.Narrow():
		var sides []kit.Pane
		for p, heights := filesPane, s.sideHeights(); p <= findingsPane; p++ {
			sides = append(sides, s.sidePane(p, s.sideWidth(), heights[p]))
		}
		rows = kit.Beside(kit.Stack(t, s.sideWidth(), sides...), kit.Stack(t, s.mainWidth(), s.mainPane()))
	case s.focus == diffPane || s.gateActions():
		rows = append([]string{s.tabRow()}, kit.Stack(t, width, s.mainPane())...)
	default:
		rows = append([]string{s.tabRow()}, kit.Stack(t, width, s.sidePane(s.focus, width, s.paneHeight()))...)
	}
	return strings.Join(append(rows, text.Truncate(" "+s.status(), width)), "\n")
}

func (s *Screen) sideWidth() int {
	if s.c.Narrow() {
		return 0
	}
	return min(44, s.c.Width*3/10)
}

func (s *Screen) mainWidth() int { return s.c.Width - s.sideWidth() }

// top is how many rows stand above the panes.
func (s *Screen) top() int {
	if s.c.Narrow() {
		return 1
	}
	return 0
}

// paneHeight is the rows inside the main pane, which has two borders and the status line below it.
func (s *Screen) paneHeight() int { return max(1, s.c.Height-3-s.top()) }

// sideHeights gives the requests and the findings what they need, up to a quarter each.
func (s *Screen) sideHeights() (heights [panes]int) {
	room := s.paneHeight() - 2
	for _, p := range []pane{requestsPane, findingsPane} {
		heights[p] = max(1, min(len(s.document.lists[p]), room/4))
	}
	heights[filesPane] = room - heights[requestsPane] - heights[findingsPane]
	return heights
}

// paneAt finds the pane under a cell, and the row within it.
func (s *Screen) paneAt(x, y int) (pane, int) {
	row := y - 1 - s.top()
	switch {
	case s.c.Narrow(), x >= s.sideWidth() && s.gateActions():
		return s.focus, row
	case x >= s.sideWidth():
		return diffPane, row
	}
	p, heights := filesPane, s.sideHeights()
	for ; p < findingsPane && row >= heights[p]; p++ {
		row -= heights[p] + 1
	}
	return p, row
}

func (s *Screen) tabs() (tabs []string) {
	for _, p := range s.tabOrder() {
		tabs = append(tabs, strings.TrimSuffix(fmt.Sprintf("%s %d", titles[p], len(s.document.lists[p])), " 0"))
	}
	return tabs
}

func (s *Screen) tabRow() string {
	return text.Truncate(" "+kit.Tabs(s.c.Theme, s.tabs(), slices.Index(s.tabOrder(), s.focus)), s.c.Width)
}

func (s *Screen) mainPane() kit.Pane {
	t, width := s.c.Theme, kit.Inner(s.mainWidth())
	p, sheet := s.main()
	rows, atEnd := p.View(sheet)
	pane := kit.Pane{Title: titles[diffPane], Lines: kit.MarkMatches(t, rows, s.query), Height: sheet.Height, Focused: s.focus == diffPane || s.gateActions()}
	progress, query := "end", ""
	if !atEnd {
		progress = fmt.Sprintf("%d%%", 100*p.Cursor/sheet.Count)
	}
	if s.query != "" {
		query = t.Accent.Render("/" + text.Truncate(text.Line(s.query), 20))
	}
	pane.Footer = t.Join(query, t.Dim.Render(progress))
	switch e := s.selected(); {
	case s.gateActions():
		if pane.Title = "Tasks gate: " + text.Plural(len(s.proposal.Tasks), "new task"); s.proposal.sighted.IsZero() {
			s.proposal.sighted = s.c.Now // only drawing shows anything
		}
	case s.failure != nil:
		pane.Lines = text.Wrap(t.Say(theme.Failed, "The changes could not be read: "+text.Line(s.failure.Error())+". Leave this screen and come back to try again."), width)
	case s.diff == nil:
		pane.Lines = []string{s.c.Working("Reading the branch's changes", s.reading)}
	case sheet.Count == 0 && s.recent:
		pane.Lines = kit.Empty(t, "Nothing has landed since the last round of changes. d shows the whole branch.", width)
	case sheet.Count == 0:
		pane.Lines = kit.Empty(t, "The branch's changes appear here as tasks land.", width)
	case e.file != nil:
		pane.Title = truncateStart(pathText(e.file.Path), width/2)
		if commit := s.origin(e); commit != nil {
			pane.Note = text.Truncate(s.originTitle(commit), width/2)
			pane.Footer = t.Join(text.Truncate(s.proof(commit), width-text.Width(pane.Footer)-4), pane.Footer)
		}
	}
	return pane
}

func (s *Screen) originTitle(commit *diff.Commit) string {
	if card := s.task(commit); card != nil {
		return text.Line(card.Key + " " + card.Title)
	}
	return text.Line(commit.Subject)
}

// truncateStart cuts a path at its start, because the file name is what distinguishes it.
func truncateStart(path string, width int) string {
	if over := text.Width(path) - width; over > 0 {
		return text.Truncate(ansi.TruncateLeft(path, over+1, "…"), width)
	}
	return path
}

var emptyLists = [panes]string{
	filesPane:    "Files appear as tasks land.",
	requestsPane: "c comments; + asks for more.",
	findingsPane: "No finding is open.",
}

func (s *Screen) sidePane(p pane, width, height int) kit.Pane {
	t, list, inner := s.c.Theme, s.document.lists[p], kit.Inner(width)
	pane := kit.Pane{Title: titles[p], Height: height, Focused: s.focus == p}
	s.lists[p].Cursor = s.row(p)
	pane.Lines = s.lists[p].View(height, len(list), func(i int, selected bool) string {
		e := s.document.entries[list[i]]
		selected = selected && (list[i] == s.pager.Cursor || p == filesPane && e.file == s.selected().file)
		row := t.Point(selected) + s.listRow(e, inner-2)
		if selected && pane.Focused {
			return t.Highlight(row)
		}
		return row
	})
	if len(list) == 0 {
		pane.Lines = kit.Empty(t, emptyLists[p], inner)
	} else if len(list) > height {
		pane.Note = t.Dim.Render(fmt.Sprintf("%d/%d", s.row(p)+1, len(list)))
	}
	return pane
}

func (s *Screen) listRow(e entry, width int) string {
	t := s.c.Theme
	switch e.kind {
	case requestEntry:
		fate, status := s.c.State.ChangeFate(e.request), ""
		if s.c.Narrow() { // the diff, which gives the fate in full, is not beside the list
			status = t.Dim.Render(text.Truncate(text.Line(narrate.ChangeFate(fate)), width/3))
		}
		return text.Spread(t.Mark(fateMarks[fate.Status])+" "+narrate.ChangeTitle(e.request), status, width)
	case findingEntry:
		return text.Fit(t.Mark(theme.Warning)+" "+text.Line(e.finding.Title), width)
	default:
	}
	lead, style, right := "  ", t.Plain, s.delta(e.file)
	if s.seen(e.file) {
		lead = t.Mark(theme.Done) + " "
	}
	if s.folded(e.file) {
		style = t.Dim
	}
	if n := s.document.comments[e.file]; n > 0 {
		right = t.Warn.Render(fmt.Sprintf("%s%d", theme.Needed, n)) + " " + right
	}
	return text.Spread(lead+style.Render(truncateStart(pathText(e.file.Path), width-3-text.Width(right))), right, width)
}
