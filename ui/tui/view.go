package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

const minWidth, minHeight = 60, 16

func (a *app) tooSmall() bool { return a.width < minWidth || a.height < minHeight }

func (a *app) View() string {
	if a.tooSmall() {
		notice := fmt.Sprintf("The window is too small: flowgate needs %d×%d. q quits.", minWidth, minHeight)
		rows := text.Wrap(notice, a.width)
		return strings.Join(text.Block(rows, a.width, min(len(rows), a.height)), "\n")
	}
	a.links = a.links[:0]
	lines := slices.Concat([]string{a.header()}, a.banner(), a.body(), []string{a.keyLine()})
	return strings.Join(lines, "\n")
}

// body is the screen, with any dialog and error over its last rows.
func (a *app) body() []string {
	c := a.context()
	var lines, over []string
	if o := a.opening; o != nil {
		lines = []string{"", "  " + c.Working("Opening "+text.Line(o.name), o.since)}
	} else if a.shown != nil {
		lines = strings.Split(a.shown.View(), "\n")
	}
	if a.flash != nil && a.flash.Failed {
		message := kit.Clip(text.Wrap(text.Clean(strings.TrimSpace(a.flash.Text)), kit.Inner(c.Width)-2), c.Height/2, kit.Inner(c.Width)-2)
		over = c.Box("", text.Hang(c.Theme.Mark(theme.Failed)+" ", message))
	}
	if c.Dialog != nil {
		over = append(over, c.Dialog.View()...)
	}
	over = over[:min(len(over), c.Height)]
	return append(text.Block(lines, c.Width, c.Height-len(over)), over...)
}

// keyLine offers as many keys as have room, and always ends with help.
func (a *app) keyLine() string {
	t, c := a.theme, a.context()
	hints := a.hints()
	last, line := hints[len(hints)-1], ""
	room := a.width - 2 - text.Width(last.Label(t)) - 3
	if a.flash != nil && !a.flash.Failed {
		line, hints = text.Truncate(t.Accent.Render(text.Line(a.flash.Text)), room), []kit.Action{last}
	}
	for i, hint := range hints {
		longer := t.Join(line, hint.Label(t))
		if end := text.Width(longer); end <= room || i == len(hints)-1 {
			if line = longer; hint.Do != nil {
				a.links = append(a.links, link{a.height - 1, 1 + end - text.Width(hint.Label(t)), 1 + end, func() tea.Cmd { return c.Take(hint) }})
			}
		}
	}
	return " " + line
}

// hints are the actions that a key would take now, each key once.
func (a *app) hints() []kit.Action {
	c := a.context()
	switch {
	case a.shown == nil:
		return []kit.Action{kit.Hint("esc", "all specs"), kit.Hint("q", "quit")}
	case c.Dialog != nil:
		return c.Dialog.Hints()
	}
	var hints []kit.Action
	taken := map[string]bool{}
	for _, action := range slices.Concat(a.reachable(a.shown.Actions(), false), a.fallback()) {
		if len(action.Keys) == 0 || !action.Applies() {
			continue
		}
		if action.Short != "" && !taken[action.Keys[0]] && (!action.Changes || !c.ReadOnly) {
			hints = append(hints, action)
		}
		for _, key := range action.Keys {
			taken[key] = true
		}
	}
	return hints
}
