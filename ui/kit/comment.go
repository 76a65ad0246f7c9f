package kit

import (
	"time"

	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// MinReadTime is how long a text must be on screen before a key can approve it. A
// key that comes sooner was pressed for whatever was there before.
const MinReadTime = 400 * time.Millisecond

// Comment is a person's remark, as it is drawn under what it is about.
type Comment struct {
	Mark    theme.Mark
	By      string
	On      string // where it belongs, if that is not plain from its place
	Text    string
	Outcome string // what became of it; empty while nothing has
	Note    string // the words that came with the outcome
}

// Author names a person as this viewer would.
func (c *Context) Author(name string) string {
	if name == c.Viewer {
		return "you"
	}
	return text.Line(name)
}

// CommentRows draws a comment in rows of at most width cells.
func (c *Context) CommentRows(comment Comment, width int) []string {
	t, style := c.Theme, c.Theme.Style(comment.Mark)
	rows := text.Wrap(style.Bold(true).Render(c.Author(comment.By))+t.Dim.Render(comment.On+":")+" "+text.Clean(comment.Text), width-2)
	if comment.Outcome != "" {
		note := ""
		if comment.Note != "" {
			note = t.Dim.Render(": " + text.Line(comment.Note))
		}
		rows = append(rows, text.Hang(t.Faint.Render("└ "), text.Wrap(style.Render(comment.Outcome)+note, width-4))...)
	}
	return text.Hang(t.Mark(comment.Mark)+" ", rows)
}
