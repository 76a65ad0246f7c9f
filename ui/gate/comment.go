package gate

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/state"
	"flowgate/ui/kit"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// fate says what became of a comment. It is empty for one that is still open.
func fate(c *state.Comment) (theme.Mark, string) {
	switch {
	case c.Fate == nil:
		return theme.NeedsPerson, ""
	case c.Fate.Changed:
		return theme.Done, fmt.Sprintf("changed in revision %d", c.FateIn)
	}
	return theme.Warning, fmt.Sprintf("not changed in revision %d", c.FateIn)
}

// whereOn says what a comment or a question is on, unless it is drawn under that very block.
func (s *Screen) whereOn(id int, quote string) string {
	switch {
	case quote == "":
		return " on the whole document"
	case s.page.anchor(id, quote) < 0:
		return " on “" + text.Truncate(text.Line(quote), 40) + "”, which is gone"
	}
	return ""
}

func (s *Screen) commentRows(c *state.Comment, width int) []string {
	mark, outcome := fate(c)
	comment := kit.Comment{Mark: mark, By: c.By, On: s.whereOn(c.ID, c.Quote), Text: c.Text, Outcome: outcome}
	if c.Fate != nil {
		comment.Note = c.Fate.Note
	}
	return s.c.CommentRows(comment, width)
}

// block is the one under the cursor, or -1. In the briefing it is the selected line's task.
func (s *Screen) block() int {
	switch {
	case len(s.page.Blocks) == 0:
		return -1
	case s.onBriefing:
		return s.page.task(s.briefing.selected().task)
	}
	return s.page.BlockAt(s.page.lineOf(s.viewMode, s.pager.Cursor))
}

// comment asks for a remark on a block, or with -1, on the whole document.
func (s *Screen) comment(block int) tea.Cmd {
	title, about, quote := "Comment on all of "+s.name(), "", ""
	if block >= 0 {
		b := s.page.Blocks[block]
		title, about, quote = fmt.Sprintf("Comment on line %d", b.Line+1), b.Source, s.page.quote(block)
	}
	return s.c.Ask(kit.Prompt{
		Title: title, About: about, Placeholder: "What should change, or what is unclear?", Multiline: true,
		Submit: func(remark string) tea.Cmd {
			return s.send(control.Command{Verb: control.Comment, Text: remark, Quote: quote})
		},
	})
}

// withdrawable are the open comments under the cursor.
func (s *Screen) withdrawable() []*state.Comment {
	here := s.page.comments[s.block()]
	if all := s.document().Comments; s.focus == commentsPane {
		at := s.lists[commentsPane].Cursor
		here = all[min(at, len(all)):min(at+1, len(all))] // questions follow the comments
	}
	return slices.DeleteFunc(slices.Clone(here), func(c *state.Comment) bool { return c.Fate != nil })
}

func (s *Screen) withdraw() tea.Cmd {
	var choices []kit.Choice
	for _, c := range s.withdrawable() {
		choices = append(choices, kit.Choice{Label: text.Line(c.Text), Note: s.c.Author(c.By), Do: func() tea.Cmd {
			return s.c.Confirm("Withdraw this comment?", s.c.Author(c.By)+": "+c.Text, func() tea.Cmd {
				return s.send(control.Command{Verb: control.Withdraw, ID: c.ID})
			})
		}})
	}
	if len(choices) == 1 {
		return choices[0].Do()
	}
	return s.c.Pick("Withdraw which comment?", choices)
}

func (s *Screen) revise() tea.Cmd {
	prompt := kit.Prompt{
		Title: "Revise " + s.name(), Placeholder: "What should change?", Multiline: true,
		Submit: func(remark string) tea.Cmd { return s.send(control.Command{Verb: control.Revise, Text: remark}) },
	}
	if n := len(s.document().OpenComments()); n > 0 {
		prompt.About = "The writer gets " + text.Plural(n, "open comment") + "."
		prompt.Placeholder, prompt.Optional = "Anything to add? Enter sends it as it is.", true
	}
	return s.c.Ask(prompt)
}
