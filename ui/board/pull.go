package board

import (
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/state"
	"flowgate/ui/kit"
)

// pullOpened is the end of an attempt to open a pull request.
type pullOpened struct {
	url string
	err error
}

// canOpenPull reports whether there is something to offer a pull request for.
func (b *Screen) canOpenPull() bool {
	return b.run.ended && b.run.progress.Done > 0 && b.c.Services != nil && b.c.State.Spec.Publishable() && !b.openingPull && b.pullURL == ""
}

func (b *Screen) pullRequest() tea.Cmd {
	spec := b.c.State.Spec
	detail := "This pushes " + spec.Branch + " and opens a pull request with gh. Its body is the report."
	if b.run.outcome != state.Complete {
		detail += "\nThe run is not complete, and the report says so."
	}
	return b.c.Confirm("Open a pull request?", detail, func() tea.Cmd {
		ctx, services := b.c.Ctx, b.c.Services
		b.openingPull, b.page, b.detail.stale = true, summaryPage, true
		return tea.Batch(b.show(), func() tea.Msg {
			url, err := services.PullRequest(ctx, spec.Name)
			return pullOpened{url, err}
		})
	})
}

func (b *Screen) showPullResult(r pullOpened) tea.Cmd {
	b.openingPull, b.detail.stale = false, true
	if r.err != nil {
		return tea.Batch(b.show(), kit.Fail(r.err))
	}
	b.pullURL = r.url
	return tea.Batch(b.show(), kit.Say("Opened "+r.url))
}
