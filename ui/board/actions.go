package board

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/state"
	"flowgate/ui/kit"
)

// Actions implements kit.Screen.
func (b *Screen) Actions() []kit.Action {
	all := slices.Concat(b.controls.needActions(), b.primaryActions(), b.viewActions(), b.searchActions(), b.controls.actions(),
		b.controls.threadActions(b.detail.openThread), b.pageActions(), kit.Motions(b.move, b.pageRows))
	return kit.AfterEach(all, b.show)
}

// primaryActions lists the actions that come first on the key line.
func (b *Screen) primaryActions() []kit.Action {
	nextBlocked := func() {
		b.page = listsPage
		b.lists.selectNextBlocked()
	}
	return []kit.Action{
		{Keys: kit.Keys("b"), Help: "Go to the next blocked task", When: b.controls.needed(state.NeedUnblock), Do: kit.Do(nextBlocked)},
		{Keys: kit.Keys("P"), Short: "pull request", Help: "Open a pull request", When: b.canOpenPull, Changes: true, Do: b.pullRequest},
	}
}

// searchActions must come before steerActions, because it takes over n and N while there are matches.
func (b *Screen) searchActions() []kit.Action {
	found := func() bool { return b.inReader() && b.detail.query != "" }
	return []kit.Action{
		{Keys: kit.Keys("n"), Short: "next match", Help: "Go to the next match of a search", When: found, Do: func() tea.Cmd { return b.detail.next(1) }},
		{Keys: kit.Keys("N"), Help: "Go to the match before", When: found, Do: func() tea.Cmd { return b.detail.next(-1) }},
	}
}

func (b *Screen) viewActions() []kit.Action {
	onLists := func() bool { return b.page == listsPage }
	foldable := func() bool { return b.inList() && b.lists.active == tasks && b.lists.groupedByPhase() }
	several := func() bool { return b.detail.about.call != nil && len(b.detail.calls()) > 1 }
	return []kit.Action{
		{Keys: kit.Keys("esc"), Short: "back", Help: "End a search, return to the lists, or clear their filter", When: b.canGoBack, Do: kit.Do(b.goBack)},
		{Keys: kit.Keys("enter"), Short: "open", Help: "Read the selected row's pane", When: b.inList, Do: kit.Do(func() { b.reading = true })},
		{Keys: kit.Keys("right", "l"), Short: "next tab", Help: "Open the next tab: output, card, diff, proof, questions", When: b.detail.tabbed, Do: kit.Do(func() { b.detail.switchTab(1) })},
		{Keys: kit.Keys("left", "h"), Help: "Open the tab before", When: b.detail.tabbed, Do: kit.Do(func() { b.detail.switchTab(-1) })},
		{Keys: kit.Keys("tab"), Help: "Go to the next list: tasks, fixes, reviews", When: onLists, Do: kit.Do(func() { b.switchList(1) })},
		{Keys: kit.Keys("shift+tab"), Help: "Go to the list before", When: onLists, Do: kit.Do(func() { b.switchList(-1) })},
		{Keys: kit.Keys("<", ","), Short: "earlier", Help: "Open the output of an earlier attempt", When: several, Do: kit.Do(func() { b.detail.switchCall(-1) })},
		{Keys: kit.Keys(">", "."), Help: "Open the output of a later attempt", When: several, Do: kit.Do(func() { b.detail.switchCall(1) })},
		{Keys: kit.Keys("f"), Short: "follow", Help: "Follow the work again", When: func() bool { return onLists() && (!b.lists.following && b.run.live() || b.detail.scrolledBack()) }, Do: kit.Do(b.followAgain)},
		{Keys: kit.Keys(" "), Help: "Fold or unfold this phase", When: foldable, Do: kit.Do(b.lists.fold)},
		{Keys: kit.Keys("-"), Help: "Fold or unfold every phase", When: foldable, Do: kit.Do(b.lists.foldAll)},
		{Keys: kit.Keys("K"), Help: "Scroll the detail pane up, from a list", When: onLists, Motion: true, Do: kit.Do(func() { b.detail.scroll(-b.detail.height / 2) })},
		{Keys: kit.Keys("J"), Help: "Scroll the detail pane down, from a list", When: onLists, Motion: true, Do: kit.Do(func() { b.detail.scroll(b.detail.height / 2) })},
	}
}

func (b *Screen) pageActions() []kit.Action {
	streams := "" // it is on the key line only while agents can be running
	if b.run.live() {
		streams = "streams"
	}
	toggle := func(p page) func() tea.Cmd { return kit.Do(func() { b.togglePage(p) }) }
	return []kit.Action{
		{Keys: kit.Keys("/"), Short: "filter", Help: "Filter the lists", When: b.inList, Do: b.askFilter},
		{Keys: kit.Keys("/"), Short: "search", Help: "Search this pane", When: b.inReader, Do: b.askSearch},
		{Keys: kit.Keys("v"), Short: streams, Help: "Show every running agent's output at once", Do: toggle(streamsPage)},
		{Keys: kit.Keys("t"), Short: "timeline", Help: "Show the timeline: where the time went, and what is left", Do: toggle(timelinePage)},
		{Keys: kit.Keys("z"), Short: "zoom", Help: "Give the whole screen to this pane", When: func() bool { return b.page == listsPage }, Do: kit.Do(func() { b.zoomed = !b.zoomed })},
		{Keys: kit.Keys("y"), Short: "copy", Help: "Copy the detail pane's text", When: func() bool { return !b.page.drawnLive() }, Do: b.detail.copy},
		{Keys: kit.Keys("$"), Short: "spend", Help: "Show the spend by role, phase and task", Do: toggle(spendPage)},
		{Keys: kit.Keys("i"), Help: "Show the notices", Do: toggle(noticesPage)},
		{Keys: kit.Keys("S"), Help: "Show the summary", Do: toggle(summaryPage)},
	}
}

func (b *Screen) move(by int) {
	switch {
	case b.inReader():
		b.detail.scroll(by)
	case b.inList():
		b.lists.move(by)
	}
}

func (b *Screen) followAgain() {
	b.lists.followAgain()
	b.detail.openLatest()
}

func (b *Screen) switchList(by int) {
	n := len(b.lists.all)
	b.reading = false
	b.lists.open(kind((int(b.lists.active) + by + n) % n))
}

func (b *Screen) pageRows() int {
	for _, z := range b.regions {
		if z.pane.Focused {
			return z.pane.Height - 1
		}
	}
	return 1
}

func (b *Screen) canGoBack() bool { return !b.inList() || b.zoomed || b.lists.filter != "" }

func (b *Screen) goBack() {
	switch {
	case b.inReader() && b.detail.query != "":
		b.detail.query = ""
	case b.page != listsPage:
		b.page = listsPage
	case b.reading || b.zoomed:
		b.reading, b.zoomed = false, false
	default:
		b.lists.setFilter("")
	}
}

func (b *Screen) askFilter() tea.Cmd {
	filter := func(pattern string) tea.Cmd {
		b.lists.setFilter(pattern)
		return b.show()
	}
	return b.c.Ask(kit.Prompt{
		Title: "Filter", Placeholder: "an id, or letters of a title", Value: b.lists.filter, Optional: true, Change: filter,
		Cancel: func() { filter("") },
	})
}

func (b *Screen) askSearch() tea.Cmd {
	b.lists.following = b.lists.following && b.page != listsPage
	return b.c.Ask(kit.Prompt{Title: "Search", Placeholder: "text to find in this pane", Submit: b.detail.find})
}
