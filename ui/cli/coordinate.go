package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"flowgate/flow"
	"flowgate/flow/host"
	"flowgate/ui/text"
)

// coordinateCommand is the detached process behind the TUI.
func coordinateCommand() *cobra.Command {
	mode := flow.Mode{Linger: true}
	cmd := &cobra.Command{
		Use:    "coordinate SPEC",
		Hidden: true,
		Args:   argCount(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			surviveHangup()
			p, err := openProject(ctx)
			if err != nil {
				host.Announce(os.Stdout, err)
				return err
			}
			coordinator, server, err := p.serve(ctx, args[0], mode)
			if host.Announce(os.Stdout, err); err != nil {
				return err
			}
			for {
				_, err = coordinator.Run(ctx)
				if server.Close(); !errors.Is(err, flow.ErrMoved) {
					return failed(err)
				}
				if p.Project, err = flow.Reopen(ctx, args[0]); err != nil {
					return failed(err)
				}
				if coordinator, server, err = p.serveWhenFree(ctx, args[0], flow.Mode{Linger: true, Preflight: true}); err != nil {
					return failed(err)
				}
			}
		},
	}
	cmd.Flags().BoolVar(&mode.Yes, "yes", false, "approve the tasks gate")
	cmd.Flags().BoolVar(&mode.Resume, "resume", false, "lift a pause")
	cmd.Flags().BoolVar(&mode.Preflight, "preflight", false, "check that the spec can be resumed")
	return cmd
}

// serve makes this process the spec's coordinator.
func (p project) serve(ctx context.Context, name string, mode flow.Mode) (*flow.Coordinator, *host.Server, error) {
	return host.Serve(ctx, p.Journal(name), func() (*flow.Coordinator, error) { return p.Coordinate(ctx, name, mode) })
}

// serveWhenFree calls serve, waiting first for any short-lived command that holds the spec's lock.
func (p project) serveWhenFree(ctx context.Context, name string, mode flow.Mode) (coordinator *flow.Coordinator, server *host.Server, err error) {
	err = retryWhileBusy(func() (err error) {
		if coordinator, server, err = p.serve(ctx, name, mode); isBusy(err) && host.Serving(ctx, p.Journal(name)) {
			return alreadyRunning{name, err}
		}
		return err
	})
	return coordinator, server, err
}

// surviveHangup keeps a run alive after its terminal or its stdout has closed. The
// signals are caught and not ignored, as agents and checks would inherit that.
func surviveHangup() {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP, syscall.SIGPIPE)
}

// attach joins the spec's coordinator, after starting a detached one if there
// is none. Of two that start at once one gets the spec, and both join that one.
func (p project) attach(ctx context.Context, l launch, viewer host.Viewer) (client *host.Client, err error) {
	dir := p.Journal(l.name)
	join := func() error {
		if client, err = host.Attach(ctx, dir, viewer); !errors.Is(err, host.ErrNotRunning) {
			return err
		}
		if err := p.detach(ctx, l); err != nil {
			return err
		}
		client, err = host.Attach(ctx, dir, viewer)
		return err
	}
	// A coordinator on its way out keeps the spec for as long as its hooks and lanes take.
	for err = join(); isBusy(err); {
		err = join()
	}
	if errors.Is(err, host.ErrNotRunning) {
		return host.Replay(dir, viewer) // it has exited already, and its journal says why
	}
	return client, err
}

func (p project) detach(ctx context.Context, l launch) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	program := exec.Command(self, "coordinate",
		"--yes="+strconv.FormatBool(l.mode.Yes), "--resume="+strconv.FormatBool(l.mode.Resume),
		"--preflight="+strconv.FormatBool(l.mode.Preflight), "--", l.name)
	program.Dir = p.Repo.Root
	return host.Detach(ctx, p.Journal(l.name), program)
}

// observe joins the spec's coordinator if there is one, and starts none.
func (p project) observe(ctx context.Context, name string, viewer host.Viewer) (*host.Client, error) {
	dir := p.Journal(name)
	if !dir.Exists() {
		return nil, errors.New(name + " has never run in this clone, so there is nothing to watch: `flowgate run " + text.Quote(name) + "` starts it here")
	}
	client, err := host.Attach(ctx, dir, viewer)
	if errors.Is(err, host.ErrNotRunning) {
		return host.Replay(dir, viewer)
	}
	return client, err
}
