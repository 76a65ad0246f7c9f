package tui

import (
	"cmp"
	"context"
	"io"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"flowgate/state"
	"flowgate/ui/home"
	"flowgate/ui/kit"
	"flowgate/ui/theme"
)

// app is the one tea.Model.
type app struct {
	Options
	ctx      context.Context
	terminal io.Writer // for bells and queries; a frame is one write, so they never split one
	result   Result
	err      error

	width, height int
	theme         *theme.Theme
	background    background

	homeContext *kit.Context // for the screens that belong to no spec
	home        kit.Screen
	opening     *opening
	session     *session
	overlay     kit.Screen // help, the history or the library, over the present screen
	shown       kit.Screen

	flash   *kit.Flash
	ticking bool
	links   []link
}

type flashExpired struct{ flash *kit.Flash }

const flashTime = 3 * time.Second

func newApp(ctx context.Context, options Options, terminal io.Writer, profile termenv.Profile) *app {
	// Until the terminal answers, this is the guess that init made from $COLORFGBG.
	dark := options.Theme == "dark" || options.Theme != "light" && lipgloss.HasDarkBackground()
	a := &app{Options: options, ctx: ctx, terminal: terminal, theme: theme.New(dark, profile)}
	a.width, a.height = 80, 24 // keys may come before the size, and some terminals never give one
	a.homeContext = a.newContext(ctx, new(state.State))
	a.home = home.New(a.homeContext, a.Project, a.Start)
	return a
}

func (a *app) newContext(ctx context.Context, s *state.State) *kit.Context {
	return &kit.Context{Ctx: ctx, State: s, Theme: a.theme, Viewer: a.Viewer, ReadOnly: a.ReadOnly, Services: a.Project}
}

// context is that of the screen in view.
func (a *app) context() *kit.Context {
	if a.session != nil {
		return a.session.c
	}
	return a.homeContext
}

func (a *app) followsTerminal() bool { return a.Theme != "dark" && a.Theme != "light" }

func (a *app) Init() tea.Cmd {
	var ask, open tea.Cmd
	if a.followsTerminal() && a.theme.Profile != termenv.Ascii {
		ask = a.writeSequence(ansi.RequestBackgroundColor)
	}
	if a.Spec != "" {
		open = a.open(a.Spec, a.Resume)
		a.opening.required = true
	}
	a.homeContext.Now = time.Now()
	return tea.Batch(ask, open, a.announceChanges(nil), a.scheduleTick())
}

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	a.context().Now = time.Now()
	return a, tea.Batch(a.route(msg), a.announceChanges(nil), a.scheduleTick())
}

func (a *app) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		return a.readKey(msg)
	case tea.MouseMsg:
		return a.mouse(msg)
	case tea.WindowSizeMsg:
		a.width, a.height = cmp.Or(msg.Width, a.width), cmp.Or(msg.Height, a.height)
	case kit.Tick:
		a.ticking = false
		return a.home.Update(msg)
	case flashExpired:
		if a.flash == msg.flash {
			a.flash = nil
		}
	case home.Open:
		return a.open(msg.Name, false)
	case opened:
		return a.showOpened(msg)
	case batch:
		return a.applyBatch(msg)
	default:
		return tea.Batch(a.handleRequest(msg), a.broadcast(msg))
	}
	return nil
}

// handleRequest does what screens ask of the app.
func (a *app) handleRequest(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Flash:
		if a.flash = &msg; !msg.Failed {
			return tea.Tick(flashTime, func(time.Time) tea.Msg { return flashExpired{&msg} })
		}
	case kit.Sent:
		a.fail(msg.Err)
	case kit.ProgramExited:
		a.fail(msg.Err)
		return tea.EnableMouseCellMotion // handing the terminal over turned it off
	case kit.Reopen:
		msg.Open()
	case kit.EscapeSequence:
		return a.writeSequence(string(msg))
	case kit.Back:
		a.back()
	case kit.Home:
		return a.leave()
	}
	return nil
}

func (a *app) fail(err error) {
	if err != nil {
		a.flash = &kit.Flash{Text: err.Error(), Failed: true}
	}
}

func (a *app) writeSequence(sequence string) tea.Cmd {
	return func() tea.Msg {
		_, _ = io.WriteString(a.terminal, sequence) // a terminal that is gone ends the app anyway
		return nil
	}
}

// screens are all that exist now, in view or not.
func (a *app) screens() []kit.Screen {
	screens := []kit.Screen{a.home}
	if a.session != nil {
		screens = append(screens, a.session.created...)
	}
	if a.overlay != nil {
		screens = append(screens, a.overlay)
	}
	return screens
}

// screen is the one to show; nil while a spec is being opened.
func (a *app) screen() kit.Screen {
	switch {
	case a.opening != nil:
		return nil
	case a.overlay != nil:
		return a.overlay
	case a.session != nil:
		return a.session.screen()
	}
	return a.home
}

func (a *app) broadcast(msg tea.Msg) tea.Cmd {
	var cmds []tea.Cmd
	for _, screen := range a.screens() {
		cmds = append(cmds, screen.Update(msg))
	}
	return tea.Batch(cmds...)
}

// announceChanges tells the screens if the state, the size, the theme or the screen in
// view has changed. In a window that is too small, none counts as shown.
func (a *app) announceChanges(events []state.Event) tea.Cmd {
	c, shown := a.context(), a.screen()
	width, height := max(a.width, minWidth), max(a.height, minHeight)-2-len(a.banner())
	if a.tooSmall() {
		shown = nil
	}
	if events == nil && shown == a.shown && c.Width == width && c.Height == height && c.Theme == a.theme {
		return nil
	}
	a.shown, c.Width, c.Height, c.Theme = shown, width, height, a.theme
	var cmds []tea.Cmd
	for _, screen := range a.screens() {
		cmds = append(cmds, screen.Update(kit.Changed{Events: events, Shown: screen == shown}))
	}
	return tea.Batch(cmds...)
}

// scheduleTick asks for the next frame, only while something in view moves.
func (a *app) scheduleTick() tea.Cmd {
	moving := a.opening != nil || a.shown != nil && a.shown.Animated() && !a.context().Gone
	if a.ticking || !moving {
		return nil
	}
	a.ticking = true
	return tea.Every(kit.FrameInterval, func(time.Time) tea.Msg { return kit.Tick{} })
}
