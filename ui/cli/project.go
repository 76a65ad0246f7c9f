package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"flowgate/flow"
	"flowgate/flow/control"
	"flowgate/flow/host"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/state/journal"
	"flowgate/ui/text"
)

// project is the repository that a command works in.
type project struct{ *flow.Project }

func openProject(ctx context.Context) (project, error) {
	p, err := flow.Open(ctx, ".")
	return project{p}, err
}

// openSpec loads a spec by its name or its plan's path, or with neither, the current one.
func openSpec(ctx context.Context, target string) (project, string, *state.State, error) {
	p, err := openProject(ctx)
	if err != nil {
		return p, "", nil, err
	}
	name, err := p.Find(target)
	if err != nil {
		return p, "", nil, err
	}
	s, err := p.Inspect(ctx, name)
	return p, name, s, err
}

// openStartedSpec is openSpec for a command that needs the spec's journal, which a clone doesn't carry.
func openStartedSpec(ctx context.Context, target string) (project, string, *state.State, error) {
	p, name, s, err := openSpec(ctx, target)
	if err == nil && !p.Journal(name).Exists() {
		err = errors.New(name + " has never run in this clone: `flowgate run " + text.Quote(name) + "` starts it here")
	}
	return p, name, s, err
}

// person is the name under which approvals and comments are recorded.
func (p project) person(ctx context.Context, as string) string {
	if as = text.Line(as); as != "" {
		return as
	}
	return cmp.Or(p.Repo.UserName(ctx), os.Getenv("USER"), "someone")
}

// settings are those of the files, as far as they can be read. A mistake in
// them is reported by the preflight of a start or a run.
func (p project) settings() config.Settings {
	settings, _ := config.Load(p.Repo.Root, config.Flags{})
	return settings
}

// mentionIgnored warns of the settings in the repository's file that only the user's own file may set.
func (p project) mentionIgnored() {
	for _, ignored := range p.settings().Ignored {
		warn(ignored)
	}
}

// send gives a command to the spec's coordinator, or records it if there is none.
func (p project) send(ctx context.Context, name, by string, command control.Command) (running bool, err error) {
	command.By = by
	err = retryWhileBusy(func() error {
		err := host.Send(ctx, p.Journal(name), host.Viewer{Name: by}, command)
		if running = !errors.Is(err, host.ErrNotRunning); running {
			return err
		}
		return p.Send(ctx, name, command)
	})
	if errors.Is(err, control.ErrGone) {
		err = failed(fmt.Errorf("%w before it replied: `flowgate status %s` shows where it stands", err, text.Quote(name)))
	}
	return running, err
}

// retryWhileBusy tries again while the spec is held by a process that serves no
// socket: another command, or a coordinator on its way out. Each try has waited
// on the lock, so this doesn't spin.
func retryWhileBusy(try func() error) (err error) {
	const tries = 50
	for range tries {
		if err = try(); !isBusy(err) {
			break
		}
	}
	return err
}

func isBusy(err error) bool {
	_, busy := errors.AsType[*journal.Busy](err)
	return busy
}
