package kit

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/flow/demo"
	"flowgate/spec/experience"
	"flowgate/state"
	"flowgate/ui/text"
	"flowgate/ui/theme"
)

// FrameInterval is the time between two frames of something that moves.
const FrameInterval = 150 * time.Millisecond

// Services is what screens need of the project, beside its coordinator. Call
// them only inside a command.
type Services interface {
	Experience(ctx context.Context) (*experience.Library, error)
	PullRequest(ctx context.Context, name string) (url string, err error)
}

// Context is what the app shares with the screens of one spec. The app changes
// its fields between messages, so a command must copy what it needs first.
type Context struct {
	State         *state.State
	Theme         *theme.Theme
	Width, Height int       // of the screen, without the app's own lines
	Now           time.Time // as of this message
	Viewer        string
	ReadOnly      bool
	Gone          bool // the coordinator has exited, so nothing is running

	Ctx      context.Context // ends when the spec is closed
	Run      control.Run
	Services Services

	// Dialog takes every key while it is open. Ask and Confirm set it.
	Dialog Dialog

	lastSend func() error
	answered *prompt // the prompt whose Submit is running
}

// Send sends a command, after all that were sent before it, and answers with
// Sent. If a Prompt's Submit sent it and it is refused, that prompt opens again.
func (c *Context) Send(command control.Command) tea.Cmd {
	if c.ReadOnly {
		return Emit(Sent{command, control.ErrReadOnly})
	}
	ctx, run, earlier, prompt := c.Ctx, c.Run, c.lastSend, c.answered
	send := sync.OnceValue(func() error {
		if earlier != nil {
			_ = earlier() // its own command reports it
		}
		return run.Send(ctx, command)
	})
	c.lastSend = send
	return func() tea.Msg {
		sent := Sent{command, send()}
		if sent.Err != nil && prompt != nil {
			return tea.BatchMsg{Emit(sent), Emit(Reopen{prompt})}
		}
		return sent
	}
}

// Flush waits until every command has been sent, or Ctx has ended.
func (c *Context) Flush() {
	if c.lastSend != nil {
		_ = c.lastSend() // its own command reports it
	}
}

// Spinner is the present frame of the spinner, one cell wide.
func (c *Context) Spinner() string {
	frames := spinner.MiniDot.Frames
	return c.Theme.Accent.Render(frames[uint64(c.Now.UnixMilli()/FrameInterval.Milliseconds())%uint64(len(frames))])
}

// Working is the line of something under way: the spinner, what it is, and its clock.
func (c *Context) Working(what string, since time.Time) string {
	return c.Spinner() + " " + c.Theme.Join(what, c.Theme.Dim.Render(text.Duration(c.Now.Sub(since))))
}

// RateLimit counts down to the end of a rate limit, or is empty if none holds the agents back.
func (c *Context) RateLimit() string {
	limit := c.State.Limited
	if limit == nil || !limit.Until.After(c.Now) || !c.State.Busy || c.Gone {
		return ""
	}
	return c.Theme.Say(theme.Paused, "Rate limited: resuming in "+text.Duration(limit.Until.Sub(c.Now)))
}

// File is the absolute path of a document.
func (c *Context) File(d *state.Document) string {
	if filepath.IsAbs(d.Path) {
		return d.Path
	}
	return filepath.Join(c.State.Spec.Root, d.Path)
}

// Guide is the demo's hints. For a real spec it is empty.
func (c *Context) Guide() demo.Guide { return demo.GuideFor(c.State.Spec) }

// Narrow reports whether panes should become tabs.
func (c *Context) Narrow() bool { return c.Width < 100 }
