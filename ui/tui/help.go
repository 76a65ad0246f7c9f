package tui

import (
	"slices"
	"strings"

	"flowgate/ui/kit"
	"flowgate/ui/text"
)

const helpTitle = "Help"

// newHelp lists the keys that work now, the screen's and then the app's, and
// last the screen's others.
func newHelp(c *kit.Context, screen, everywhere []kit.Action) *textPage {
	var entries []func() []string
	section := func(title string, actions []kit.Action, now bool) {
		actions = slices.DeleteFunc(slices.Clone(actions), func(a kit.Action) bool { return len(a.Keys) == 0 || a.Applies() != now })
		if len(actions) == 0 {
			return
		}
		entries = append(entries, func() []string { return []string{c.Theme.Bold.Render(title)} })
		for _, action := range actions {
			entries = append(entries, func() []string { return helpRows(c, action, now && (!action.Changes || !c.ReadOnly)) })
		}
		entries = append(entries, func() []string { return []string{""} })
	}
	section("This screen", screen, true)
	section("Everywhere", everywhere, true)
	section("At other times", screen, false)
	help := &textPage{
		c: c, title: helpTitle,
		count: func() int { return len(entries) - 1 },
		rows:  func(i int) []string { return entries[i]() },
	}
	help.log.Show(0)
	return help
}

func helpRows(c *kit.Context, action kit.Action, applies bool) []string {
	const column = 20
	keys, words := c.Theme.Accent, c.Theme.Plain
	if !applies {
		keys, words = c.Theme.Dim, c.Theme.Dim
	}
	names := text.Fit("  "+keys.Render(strings.Join(action.KeyNames(), " ")), column)
	return text.Hang(names, text.Wrap(words.Render(action.Help), kit.Inner(c.Width)-column))
}
