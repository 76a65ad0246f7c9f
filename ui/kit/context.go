package kit

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/charmbracelet/bubbles/spinner"
	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/spec/experience"
	"flowgate/state"
	"flowgate/ui/theme"
)

// Beat is the time between two frames of something that moves.
const Beat = 125 * time.Millisecond

// ErrReadOnly refuses a change to a viewer who only watches.
var ErrReadOnly = errors.New("you are watching read-only: attach without --read-only to change anything")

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
	answered Dialog // the prompt whose Submit is running
}

// Send sends a command, after all that were sent before it, and answers with
// Sent. If a Prompt's Submit sent it and it is refused, that prompt opens again.
func (c *Context) Send(command control.Command) tea.Cmd {
	if c.ReadOnly {
		return Emit(Sent{command, ErrReadOnly})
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
	return c.Theme.Accent.Render(frames[uint64(c.Now.UnixMilli()/Beat.Milliseconds())%uint64(len(frames))])
}

// Narrow reports whether panes should become tabs.
func (c *Context) Narrow() bool { return c.Width < 100 }
