package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/proc"
	"flowgate/spec/doc"
)

// Change asks for a companion of the catalogue to be there, or to be gone.
type Change struct {
	Name   string
	Remove bool
}

// Options say how changes are applied.
type Options struct {
	DryRun     bool              // tell of each step, and take none
	NoClaudeMD bool              // leave CLAUDE.md alone
	OnStep     func(step string) // is told of each step before it is taken
}

// A step is a command line, or a shell comment that describes an edit.
type step struct {
	shown string
	take  func(context.Context) error
}

// Preview lists the steps of a change. There are none if it has been made already.
func (c *Claude) Preview(change Change) []string {
	var shown []string
	for _, s := range c.steps(change) {
		shown = append(shown, s.shown)
	}
	return shown
}

func (c *Claude) steps(change Change) (steps []step) {
	s := c.find(change.Name)
	command := func(args ...string) {
		args = append([]string{"claude"}, args...)
		steps = append(steps, step{strings.Join(args, " "), func(ctx context.Context) error {
			_, err := c.run(ctx, args)
			return err
		}})
	}
	switch {
	case change.Remove && s.State == Absent, !change.Remove && s.State == Installed:
	case s.Kind == Hook:
		steps = append(steps, c.hookStep(change.Remove))
	case change.Remove:
		for _, id := range s.plugins {
			command("plugin", "uninstall", id, "--scope", "user")
		}
		if s.server {
			command("mcp", "remove", "--scope", "user", s.Name)
		}
	case s.State == Disabled:
		command("plugin", "enable", s.plugins[0], "--scope", "user")
	case s.Kind == Server:
		command(append([]string{"mcp", "add", "--scope", "user", s.Name, "--"}, s.Command...)...)
	default:
		if !slices.Contains(c.marketplaces, s.Marketplace) {
			command("plugin", "marketplace", "add", s.Source)
		}
		command("plugin", "install", s.Name+"@"+s.Marketplace, "--scope", "user")
	}
	return steps
}

func (c *Claude) hookStep(remove bool) step {
	shown, edit := "# add the start-up hook to ", settings.withHook
	if remove {
		shown, edit = "# remove the start-up hook from ", settings.withoutHook
	}
	return step{shown + c.settingsFile(), func(context.Context) error {
		// Read now: installing a plugin rewrites this file.
		old, err := readSettings(c.settingsFile())
		if err != nil {
			return err
		}
		return doc.Write(c.settingsFile(), []byte(edit(old)))
	}}
}

// Check finds what would stop changes halfway, so that nothing is begun.
func (c *Claude) Check(changes []Change, o Options) error {
	for _, change := range changes {
		s := c.find(change.Name)
		if change.Remove || s.State != Absent {
			continue
		}
		program := "flowgate"
		if s.Kind == Server {
			program = s.Command[0]
		}
		if _, err := proc.LookPath(program, c.env); err != nil && s.Kind != Plugin {
			return fmt.Errorf("%s runs %s, which is not on PATH: install it there first", s.Name, program)
		}
	}
	if o.NoClaudeMD {
		return nil
	}
	_, err := readClaudeMD(c.claudeMDFile())
	return err
}

// Apply makes the changes, and then has CLAUDE.md list what is installed. One
// that fails doesn't stop the others. Call Inspect again before making more changes.
func (c *Claude) Apply(ctx context.Context, changes []Change, o Options) error {
	var errs []error
	for _, change := range changes {
		switch err := o.take(ctx, c.steps(change)...); {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil:
			errs = append(errs, fmt.Errorf("%s: %w", change.Name, err))
		case change.Remove:
			c.find(change.Name).State = Absent
		default:
			c.find(change.Name).State = Installed
		}
	}
	if !o.NoClaudeMD {
		errs = append(errs, c.updateClaudeMD(ctx, o))
	}
	return errors.Join(errs...)
}

func (o Options) take(ctx context.Context, steps ...step) error {
	for _, s := range steps {
		if o.OnStep(s.shown); o.DryRun {
			continue
		}
		if err := s.take(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c *Claude) updateClaudeMD(ctx context.Context, o Options) error {
	old, err := readClaudeMD(c.claudeMDFile())
	if err != nil {
		return err
	}
	var lines []string
	for _, s := range c.Companions {
		if s.State == Installed && s.Kind != Hook {
			lines = append(lines, fmt.Sprintf("- %s (%s): %s.", s.Name, s.Kind, s.Purpose))
		}
	}
	edited := old.with(lines)
	if edited == old.text {
		return nil
	}
	return o.take(ctx, step{"# update flowgate's block in " + c.claudeMDFile(), func(context.Context) error {
		return doc.Write(c.claudeMDFile(), old.encode(edited))
	}})
}
