package cli

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/demo"
	"flowgate/flow/forge"
	"flowgate/flow/host"
	"flowgate/spec"
	"flowgate/spec/experience"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/ui/narrate"
	"flowgate/ui/text"
	"flowgate/ui/tui"
)

// home is the command with no name. Without a terminal it lists the specs.
func home(ctx context.Context, flags config.Flags) error {
	open := openProject
	if onTerminal() {
		open = func(ctx context.Context) (project, error) { return openOrCreate(ctx, false, true) }
	}
	p, err := open(ctx)
	if err != nil {
		return err
	}
	if !onTerminal() {
		return p.listSpecs(ctx, false)
	}
	p.mentionIgnored()
	b := p.newBackend(ctx, display{})
	b.flags = flags
	return b.show(ctx, tui.Options{})
}

// openForm opens the TUI on the new-spec form, filled in from start.
func (p project) openForm(ctx context.Context, start *control.Start) error {
	return p.newBackend(ctx, display{}).show(ctx, tui.Options{Start: start})
}

// watch opens the TUI on a spec that has been through its preflight.
func (p project) watch(ctx context.Context, l launch, shown display) error {
	b := p.newBackend(ctx, shown)
	b.ready.Store(l.name, l.mode)
	return b.show(ctx, tui.Options{Spec: l.name, Resume: l.mode.Resume})
}

// newPlan is what `run` was given for a plan that has no journal yet.
type newPlan struct {
	target  string
	options control.Options
	mode    flow.Mode
}

// watchNew opens the TUI at once, and prepares the plan after the first frame. Preparing
// is slow: it starts the agent's program to check it, and runs more than a dozen git commands.
func (p project) watchNew(ctx context.Context, plan newPlan, name string, shown display) error {
	b := p.newBackend(ctx, shown)
	b.first.Store(&plan)
	return b.show(ctx, tui.Options{Spec: name, Resume: plan.mode.Resume})
}

// backend is a project as the TUI sees it, for one viewer.
type backend struct {
	project
	viewer host.Viewer
	flags  config.Flags            // given on the command line, for every spec that is opened
	ready  sync.Map                // name to flow.Mode, of each spec whose next attachment needs no preflight
	first  atomic.Pointer[newPlan] // to prepare at the first attachment
}

func (p project) newBackend(ctx context.Context, shown display) *backend {
	return &backend{project: p, viewer: host.Viewer{Name: p.person(ctx, shown.as), ReadOnly: shown.readOnly}}
}

func (b *backend) show(ctx context.Context, options tui.Options) error {
	settings := b.settings()
	options.Project, options.Viewer, options.ReadOnly = b, b.viewer.Name, b.viewer.ReadOnly
	options.Theme, options.Notify = settings.Theme, settings.Notify
	left, err := tui.Run(ctx, options)
	if err != nil || left.State == nil {
		return err
	}
	// The TUI's screen is gone, so say where things stand.
	if demo.GuideFor(left.State.Spec).StopsOnQuit {
		return b.leaveDemo(ctx, left.State)
	}
	if left.State.Busy && b.Journal(left.Name).Running() {
		return say("%s continues in the background. `flowgate attach %s` returns to it, and `flowgate cancel --spec %[2]s` stops it.", left.Name, text.Quote(left.Name))
	}
	return show(narrate.Summary(left.State)...)
}

func (b *backend) Start(ctx context.Context, start control.Start) (string, error) {
	if b.viewer.ReadOnly {
		return "", control.ErrReadOnly
	}
	start.Flags = start.Flags.Over(b.flags)
	name, err := b.project.Start(ctx, start)
	if err == nil {
		b.ready.Store(name, flow.Mode{})
	}
	return name, err
}

func (b *backend) Attach(ctx context.Context, name string) (tui.Attachment, error) {
	return b.joinSpec(ctx, name, false)
}

func (b *backend) Resume(ctx context.Context, name string) (tui.Attachment, error) {
	return b.joinSpec(ctx, name, true)
}

func (b *backend) joinSpec(ctx context.Context, name string, resume bool) (tui.Attachment, error) {
	if b.viewer.ReadOnly {
		return b.observe(ctx, name, b.viewer)
	}
	l := launch{name: name}
	if plan := b.first.Swap(nil); plan != nil {
		var err error
		if name, err = b.prepare(ctx, plan.target, plan.options); err != nil && !errors.As(err, new(alreadyRunning)) {
			return nil, err
		}
		l = launch{name: name, mode: plan.mode}
	} else if mode, ready := b.ready.LoadAndDelete(name); ready {
		l.mode = mode.(flow.Mode)
	} else if b.Journal(name).Exists() && b.flags == (config.Flags{}) {
		l.mode.Preflight = true // a coordinator that runs already has passed it
	} else if _, err := b.prepare(ctx, name, control.Options{Flags: b.flags}); err != nil && !errors.As(err, new(alreadyRunning)) {
		return nil, err
	}
	l.mode.Resume = resume
	if host.Serving(ctx, b.Journal(name)) {
		b.applyMode(ctx, l)
	}
	return b.attach(ctx, l, b.viewer)
}

// applyMode sends a running coordinator the commands that equal starting it in this mode. A
// refusal leaves the pause or the gate on the screen, where it can be dealt with.
func (b *backend) applyMode(ctx context.Context, l launch) {
	if l.mode.Resume {
		_ = host.Send(ctx, b.Journal(l.name), b.viewer, control.Command{Verb: control.Resume})
	}
	if l.mode.Yes {
		_ = host.Send(ctx, b.Journal(l.name), b.viewer, control.Command{Verb: control.Approve, Document: state.PhaseTasks})
		_ = host.Send(ctx, b.Journal(l.name), b.viewer, control.Command{Verb: control.ApproveChanges})
	}
}

func (b *backend) Experience(context.Context) (*experience.Library, error) {
	return experience.Open(spec.ExperienceDir(b.Repo.Root))
}

func (b *backend) PullRequest(ctx context.Context, name string) (string, error) {
	s, err := b.Load(ctx, name)
	if err != nil {
		return "", err
	}
	return forge.PullRequest(ctx, b.Repo, s)
}
