package kit

import (
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// Dialog is a box that covers the bottom of the screen and takes every key. It
// closes by setting Context.Dialog to nil.
type Dialog interface {
	Press(key tea.KeyMsg) tea.Cmd
	View() []string  // Context.Width wide, and at most Context.Height high
	Hints() []Action // for the key line
}

// Reopen asks the app to show a prompt again, as it was.
type Reopen struct{ prompt *prompt }

// Open shows the prompt, unless another dialog has come since. It opens in the
// context of its own spec, even if that was left, because only that context can close it.
func (r Reopen) Open() {
	if c := r.prompt.c; c.Dialog == nil {
		c.Dialog = r.prompt
	}
}

// Hint is an action that is only shown, for a key that its owner reads itself.
func Hint(key, short string) Action { return Action{Keys: []string{key}, Short: short} }

// Prompt asks for text.
type Prompt struct {
	Title       string
	About       string // shown above the field, such as the block that a comment is on
	Placeholder string
	Value       string // to begin with
	Multiline   bool
	Optional    bool                       // it may be submitted empty
	Check       func(value string) error   // keeps the prompt open, with the reason
	Change      func(value string) tea.Cmd // after each edit, for a live filter
	Submit      func(value string) tea.Cmd
	Cancel      func()
}

// Ask opens a prompt at once, so that the very next key is its text.
func (c *Context) Ask(p Prompt) tea.Cmd {
	d := &prompt{Prompt: p, c: c, input: NewInput(p.Placeholder, p.Multiline)}
	d.input.Set(p.Value)
	c.Dialog = d
	return nil
}

type prompt struct {
	Prompt
	c       *Context
	input   *Input
	problem error
}

func (p *prompt) Press(key tea.KeyMsg) tea.Cmd {
	switch {
	case key.Type == tea.KeyEsc:
		if p.c.Dialog = nil; p.Cancel != nil {
			p.Cancel()
		}
	case key.Type == tea.KeyEnter && !key.Alt:
		return p.submit(p.input.Value())
	default:
		p.input.Press(key)
		if p.problem = nil; p.Change != nil {
			return p.Change(p.input.Value())
		}
	}
	return nil
}

func (p *prompt) submit(value string) tea.Cmd {
	if value == "" && !p.Optional {
		return nil
	}
	if p.Check != nil {
		if p.problem = p.Check(value); p.problem != nil {
			return nil
		}
	}
	p.c.Dialog, p.c.answered = nil, p
	defer func() { p.c.answered = nil }()
	if p.Submit == nil {
		return nil
	}
	return p.Submit(value)
}

func (p *prompt) View() []string {
	t, width := p.c.Theme, Inner(p.c.Width)
	var lines []string
	if p.About != "" {
		lines = theme.Paint(t.Dim, Clip(text.Wrap(text.Line(p.About), width), 2, width))
	}
	lines = append(lines, text.Hang(t.Accent.Render("› "), p.input.View(t, width-2, min(6, p.c.Height/3), true))...)
	if p.problem != nil {
		lines = append(lines, t.Say(theme.Failed, text.Line(p.problem.Error())))
	}
	return p.c.Box(p.Title, lines)
}

func (p *prompt) Hints() []Action {
	hints := []Action{Hint("enter", "done"), Hint("esc", "cancel")}
	if p.Multiline {
		hints = append(hints, Hint("ctrl+j", "new line"))
	}
	return hints
}

// Confirm asks before something that is hard to take back. Only y agrees, so
// that a key pressed twice cannot.
func (c *Context) Confirm(question, detail string, yes func() tea.Cmd) tea.Cmd {
	c.Dialog = &confirm{c, question, detail, yes}
	return nil
}

type confirm struct {
	c                *Context
	question, detail string
	yes              func() tea.Cmd
}

func (d *confirm) Press(key tea.KeyMsg) tea.Cmd {
	switch key.String() {
	case "y", "Y":
		d.c.Dialog = nil
		return d.yes()
	case "n", "N", "esc", "q":
		d.c.Dialog = nil
	}
	return nil
}

func (d *confirm) View() []string {
	return d.c.Box(d.question, text.Wrap(text.Clean(d.detail), Inner(d.c.Width)))
}

func (*confirm) Hints() []Action { return []Action{Hint("y", "yes"), Hint("n", "no")} }

// Box draws a dialog's frame around its lines.
func (c *Context) Box(title string, lines []string) []string {
	lines = Clip(lines, c.Height-2, Inner(c.Width))
	return Stack(c.Theme, c.Width, Pane{Title: text.Line(title), Lines: lines, Height: len(lines), Focused: true})
}

// Clip keeps the first height rows, and ends them with "…" if there were more.
func Clip(rows []string, height, width int) []string {
	if height = max(1, height); len(rows) <= height {
		return rows
	}
	return append(rows[:height-1:height-1], text.Truncate(rows[height-1], width-1)+"…")
}
