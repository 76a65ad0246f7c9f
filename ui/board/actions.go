package board

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
)

// Actions implements kit.Screen.
func (b *Screen) Actions() []kit.Action {
	all := slices.Concat(b.answering(), b.looking(), b.searching(), b.steering(), b.paging(), kit.Motions(b.move, b.pageRows))
	for i, action := range all {
		all[i].Do = func() tea.Cmd { return tea.Batch(action.Do(), b.show()) }
	}
	return all
}

func key(names ...string) []string { return names }

// searching comes before steering, as it borrows n and N while there are matches.
func (b *Screen) searching() []kit.Action {
	found := func() bool { return b.inReader() && b.reader.query != "" }
	return []kit.Action{
		{Keys: key("n"), Short: "next match", Help: "Go to the next match of a search", When: found, Do: func() tea.Cmd { return b.reader.next(1) }},
		{Keys: key("N"), Help: "Go to the match before", When: found, Do: func() tea.Cmd { return b.reader.next(-1) }},
	}
}

func (b *Screen) looking() []kit.Action {
	onLists := func() bool { return b.page == listsPage }
	foldable := func() bool { return b.inList() && b.active == tasks && b.outlined() }
	several := func() bool { return b.reader.about.call != nil && len(b.calls()) > 1 }
	return []kit.Action{
		{Keys: key("esc"), Short: "back", Help: "End a search, return to the lists, or clear their filter", When: b.canGoBack, Do: kit.Do(b.goBack)},
		{Keys: key("enter"), Short: "open", Help: "Read the selected row's pane", When: b.inList, Do: kit.Do(func() { b.reading = true })},
		{Keys: key("right", "l"), Short: "next tab", Help: "Open the next tab: output, card, diff, proof", When: b.tabbed, Do: kit.Do(func() { b.turnTab(1) })},
		{Keys: key("left", "h"), Help: "Open the tab before", When: b.tabbed, Do: kit.Do(func() { b.turnTab(-1) })},
		{Keys: key("tab"), Help: "Go to the next list: tasks, fixes, reviews", When: onLists, Do: kit.Do(func() { b.turnList(1) })},
		{Keys: key("shift+tab"), Help: "Go to the list before", When: onLists, Do: kit.Do(func() { b.turnList(-1) })},
		{Keys: key("<", ","), Short: "earlier", Help: "Open the output of an earlier attempt", When: several, Do: kit.Do(func() { b.turnCall(-1) })},
		{Keys: key(">", "."), Help: "Open the output of a later attempt", When: several, Do: kit.Do(func() { b.turnCall(1) })},
		{Keys: key("f"), Short: "follow", Help: "Follow the work again", When: func() bool { return onLists() && (!b.following && b.live() || b.reader.scrolledBack()) }, Do: kit.Do(b.followAgain)},
		{Keys: key(" "), Help: "Fold or unfold this phase", When: foldable, Do: kit.Do(b.fold)},
		{Keys: key("-"), Help: "Fold or unfold every phase", When: foldable, Do: kit.Do(b.foldAll)},
		{Keys: key("K"), Help: "Scroll the detail pane up, from a list", When: onLists, Motion: true, Do: kit.Do(func() { b.scroll(-b.reader.height / 2) })},
		{Keys: key("J"), Help: "Scroll the detail pane down, from a list", When: onLists, Motion: true, Do: kit.Do(func() { b.scroll(b.reader.height / 2) })},
	}
}

func (b *Screen) paging() []kit.Action {
	turn := func(p page) func() tea.Cmd { return kit.Do(func() { b.turnTo(p) }) }
	return []kit.Action{
		{Keys: key("/"), Short: "filter", Help: "Filter the lists", When: b.inList, Do: b.askFilter},
		{Keys: key("/"), Short: "search", Help: "Search this pane", When: b.inReader, Do: b.askSearch},
		{Keys: key("v"), Short: "streams", Help: "Show every running agent's output at once", Do: turn(streamsPage)},
		{Keys: key("z"), Short: "zoom", Help: "Give the whole screen to this pane", When: func() bool { return b.page == listsPage }, Do: kit.Do(func() { b.zoomed = !b.zoomed })},
		{Keys: key("y"), Short: "copy", Help: "Copy the detail pane's text", When: func() bool { return b.page != streamsPage }, Do: b.reader.copy},
		{Keys: key("$"), Short: "spend", Help: "Show the spend by role, phase and task", Do: turn(spendPage)},
		{Keys: key("i"), Help: "Show the notices", Do: turn(noticesPage)},
		{Keys: key("S"), Help: "Show the summary", Do: turn(summaryPage)},
	}
}

func (b *Screen) move(by int) {
	switch l := &b.lists[b.active]; {
	case b.inReader():
		b.scroll(by)
	case b.inList():
		l.Move(by, len(l.items))
		b.following = false
	}
}

func (b *Screen) pageRows() int {
	for _, z := range b.zones {
		if z.pane.Focused {
			return z.pane.Height - 1
		}
	}
	return 1
}

func (b *Screen) turnList(by int) {
	n := len(b.lists)
	b.active, b.reading, b.following = kind((int(b.active)+by+n)%n), false, false
}

func (b *Screen) canGoBack() bool { return !b.inList() || b.zoomed || b.filter != "" }

func (b *Screen) goBack() {
	switch {
	case b.inReader() && b.reader.query != "":
		b.reader.query = ""
	case b.page != listsPage:
		b.page = listsPage
	case b.reading || b.zoomed:
		b.reading, b.zoomed = false, false
	default:
		b.setFilter("")
	}
}

func (b *Screen) askFilter() tea.Cmd {
	filter := func(pattern string) tea.Cmd {
		b.setFilter(pattern)
		return b.show()
	}
	return b.c.Ask(kit.Prompt{
		Title: "Filter", Placeholder: "an id, or letters of a title", Value: b.filter, Optional: true, Change: filter,
		Cancel: func() { filter("") },
	})
}

func (b *Screen) askSearch() tea.Cmd {
	b.following = b.following && b.page != listsPage
	return b.c.Ask(kit.Prompt{Title: "Search", Placeholder: "text to find in this pane", Submit: b.reader.find})
}
