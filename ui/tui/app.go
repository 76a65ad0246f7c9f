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
	terminal io.Writer // for signals; a frame is one write, so they fall between frames
	result   Result
	err      error

	width, height int
	theme         *theme.Theme
	background    background

	lobby   *kit.Context // for the screens that belong to no spec
	home    kit.Screen
	opening *opening
	session *session
	cover   kit.Screen // help, the story or the library, over the present screen
	shown   kit.Screen

	flash   *kit.Flash
	ticking bool
	links   []link
}

type faded struct{ flash *kit.Flash }

const flashTime = 3 * time.Second

func newApp(ctx context.Context, options Options, terminal io.Writer, profile termenv.Profile) *app {
	// Until the terminal answers, this is the guess that init made from $COLORFGBG.
	dark := options.Theme == "dark" || options.Theme != "light" && lipgloss.HasDarkBackground()
	a := &app{Options: options, ctx: ctx, terminal: terminal, theme: theme.New(dark, profile)}
	a.width, a.height = 80, 24 // keys may come before the size, and some terminals never give one
	a.lobby = a.newContext(ctx, new(state.State))
	a.home = home.New(a.lobby, a.Project, a.Start)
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
	return a.lobby
}

func (a *app) followsTerminal() bool { return a.Theme != "dark" && a.Theme != "light" }

func (a *app) Init() tea.Cmd {
	var ask, open tea.Cmd
	if a.followsTerminal() && a.theme.Profile != termenv.Ascii {
		ask = a.signal(ansi.RequestBackgroundColor)
	}
	if a.Spec != "" {
		open = a.open(a.Spec, a.Resume)
		a.opening.needed = true
	}
	a.lobby.Now = time.Now()
	return tea.Batch(ask, open, a.settle(nil), a.keepTime())
}

func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	a.context().Now = time.Now()
	return a, tea.Batch(a.route(msg), a.settle(nil), a.keepTime())
}

func (a *app) route(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case tea.KeyMsg:
		return a.hear(msg)
	case tea.MouseMsg:
		return a.point(msg)
	case tea.WindowSizeMsg:
		a.width, a.height = cmp.Or(msg.Width, a.width), cmp.Or(msg.Height, a.height)
	case kit.Tick:
		a.ticking = false
		return a.home.Update(msg)
	case faded:
		if a.flash == msg.flash {
			a.flash = nil
		}
	case home.Open:
		return a.open(msg.Name, false)
	case opened:
		return a.enter(msg)
	case batch:
		return a.follow(msg)
	default:
		return tea.Batch(a.serve(msg), a.broadcast(msg))
	}
	return nil
}

// serve does what screens ask of the app.
func (a *app) serve(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case kit.Flash:
		if a.flash = &msg; !msg.Failed {
			return tea.Tick(flashTime, func(time.Time) tea.Msg { return faded{&msg} })
		}
	case kit.Sent:
		a.fail(msg.Err)
	case kit.Returned:
		a.fail(msg.Err)
		return tea.EnableMouseCellMotion // handing the terminal over turned it off
	case kit.Reopen:
		msg.Open()
	case kit.Signal:
		return a.signal(string(msg))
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

func (a *app) signal(sequence string) tea.Cmd {
	return func() tea.Msg {
		_, _ = io.WriteString(a.terminal, sequence) // a terminal that is gone ends the app anyway
		return nil
	}
}

// screens are all that exist now, in view or not.
func (a *app) screens() []kit.Screen {
	screens := []kit.Screen{a.home}
	if a.session != nil {
		screens = append(screens, a.session.made...)
	}
	if a.cover != nil {
		screens = append(screens, a.cover)
	}
	return screens
}

// screen is the one to show; nil while a spec is being opened.
func (a *app) screen() kit.Screen {
	switch {
	case a.opening != nil:
		return nil
	case a.cover != nil:
		return a.cover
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

// settle tells the screens if the state, the size, the theme or the screen in
// view has changed. In a window that is too small, none counts as shown.
func (a *app) settle(events []state.Event) tea.Cmd {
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

// keepTime asks for the next frame, only while something in view moves.
func (a *app) keepTime() tea.Cmd {
	moving := a.opening != nil || a.shown != nil && a.shown.Moving() && !a.context().Gone
	if a.ticking || !moving {
		return nil
	}
	a.ticking = true
	return tea.Every(kit.Beat, func(time.Time) tea.Msg { return kit.Tick{} })
}
