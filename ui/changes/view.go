package changes

import (
	"fmt"
	"slices"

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
	focus := s.focus
	if s.atGate() {
		focus = diffPane // the new tasks take its place
	}
	return s.layout().View(kit.Panes{
		Main: s.mainPane, List: func(p, width, height int) kit.Pane { return s.sidePane(pane(p), width, height) },
		Lengths: s.listLengths(), Focus: int(focus), Tabs: s.tabs(), Tab: slices.Index(s.tabOrder(), s.focus), Status: s.status(),
	})
}

func (s *Screen) layout() kit.Layout { return s.c.Layout(true) }

func (s *Screen) listLengths() kit.ListLengths {
	return kit.ListLengths{len(s.document.lists[requestsPane]), len(s.document.lists[findingsPane])}
}

// paneAt finds the pane under a cell, and the row within it.
func (s *Screen) paneAt(x, y int) (pane, int) {
	under, row := s.layout().PaneAt(x, y, int(s.focus), s.listLengths())
	if pane(under) == diffPane && s.atGate() {
		return proposalPane, row
	}
	return pane(under), row
}

func (s *Screen) tabs() (tabs []string) {
	for _, p := range s.tabOrder() {
		tabs = append(tabs, kit.CountedTab(titles[p], len(s.document.lists[p])))
	}
	return tabs
}

func (s *Screen) mainPane() kit.Pane {
	t, width := s.c.Theme, kit.Inner(s.layout().MainWidth)
	p, sheet := s.main()
	pane := s.c.PagerPane(p, sheet, s.query)
	pane.Title, pane.Focused = titles[diffPane], s.focus == diffPane || s.atGate()
	switch e := s.selected(); {
	case s.atGate():
		if pane.Title = "Tasks gate: " + text.Plural(len(s.proposal.Tasks), "new task"); s.proposal.firstDrawn.IsZero() {
			s.proposal.firstDrawn = s.c.Now // the reading time starts when the tasks are really on screen
		}
	case s.failure != nil:
		pane.Lines = text.Wrap(t.Say(theme.Failed, "The changes could not be read: "+text.Line(s.failure.Error())+". Leave this screen and come back to try again."), width)
	case s.diff == nil:
		pane.Lines = []string{s.c.Working("Reading the branch's changes", s.loadStarted)}
	case sheet.Count == 0 && s.sinceLastRound:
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
	requestsPane: "Press c or + to make one.",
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
		right = t.Warn.Render(fmt.Sprintf("%s%d", theme.NeedsPerson, n)) + " " + right
	}
	return text.Spread(lead+style.Render(truncateStart(pathText(e.file.Path), width-3-text.Width(right))), right, width)
}
