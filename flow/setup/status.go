package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"flowgate/flow/agent"
	"flowgate/flow/proc"
)

// commandTimeout leaves time to clone a marketplace.
const commandTimeout = 5 * time.Minute

// State is whether the user has a companion.
type State string

// The states of a companion.
const (
	Absent    State = "absent"
	Installed State = "installed"
	Disabled  State = "disabled" // a plugin that is there, but turned off
)

// Status is a companion, as the user has it.
type Status struct {
	Companion
	State State `json:"state"`

	// Some are offered both ways, or by several marketplaces. Any of them counts.
	plugins []string // by id
	server  bool
}

// Claude is the user's Claude Code, and what is installed in it.
type Claude struct {
	Companions []Status

	env          []string
	dir          string // its settings folder
	marketplaces []string
}

type installedPlugin struct {
	ID, Scope string
	Enabled   bool
}

// Inspect finds which of a catalogue's companions the user has. A nil env means ours.
func Inspect(ctx context.Context, catalogue []Companion, env []string) (*Claude, error) {
	if _, err := proc.LookPath("claude", env); err != nil {
		return nil, errors.New("companions are for Claude Code, which is not installed: run `npm install -g @anthropic-ai/claude-code`")
	}
	dir, serversFile := agent.ClaudeFiles(env)
	c := &Claude{env: env, dir: dir}
	if !filepath.IsAbs(c.dir) {
		return nil, errors.New("cannot tell where Claude Code's settings are: set HOME or CLAUDE_CONFIG_DIR to a full path")
	}
	// Before Claude Code runs, so that it never rewrites settings that it can't read.
	settings, err := readSettings(c.settingsFile())
	if err != nil {
		return nil, err
	}
	var plugins []installedPlugin
	var marketplaces []struct{ Name string }
	var lists errgroup.Group
	lists.Go(func() error { return c.list(ctx, &plugins, "claude", "plugin", "list", "--json") })
	lists.Go(func() error { return c.list(ctx, &marketplaces, "claude", "plugin", "marketplace", "list", "--json") })
	if err := lists.Wait(); err != nil {
		return nil, err
	}
	for _, m := range marketplaces {
		c.marketplaces = append(c.marketplaces, m.Name)
	}
	// `claude mcp list` and `get` would start the servers. A missing file has none.
	config, _ := os.ReadFile(serversFile)
	servers := gjson.GetBytes(config, "mcpServers").Map()
	for _, companion := range catalogue {
		s := Status{Companion: companion, State: Absent, server: servers[companion.Name].Exists()}
		if s.server || s.Kind == Hook && settings.hasHook() {
			s.State = Installed
		}
		s.findAmong(plugins)
		c.Companions = append(c.Companions, s)
	}
	return c, nil
}

func (s *Status) findAmong(plugins []installedPlugin) {
	for _, p := range plugins {
		if p.Scope != "user" || !strings.HasPrefix(p.ID, s.Name+"@") {
			continue
		}
		s.plugins = append(s.plugins, p.ID)
		if p.Enabled {
			s.State = Installed
		} else if s.State == Absent {
			s.State = Disabled
		}
	}
}

func (c *Claude) settingsFile() string { return filepath.Join(c.dir, "settings.json") }
func (c *Claude) claudeMDFile() string { return filepath.Join(c.dir, "CLAUDE.md") }

func (c *Claude) find(name string) *Status {
	if i := slices.IndexFunc(c.Companions, func(s Status) bool { return s.Name == name }); i >= 0 {
		return &c.Companions[i]
	}
	return nil
}

func (c *Claude) list(ctx context.Context, into any, args ...string) error {
	out, err := c.run(ctx, args)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(out, into); err != nil {
		return fmt.Errorf("`%s` printed no list (%w): update Claude Code with `claude update`", strings.Join(args, " "), err)
	}
	return nil
}

// run keeps away from any repository, whose settings would otherwise count.
func (c *Claude) run(ctx context.Context, args []string) ([]byte, error) {
	var out strings.Builder
	var stderr proc.Excerpt
	res, err := proc.Run(ctx, proc.Cmd{Args: args, Dir: "/", Env: c.env, Stdout: &out, Stderr: &stderr, Timeout: commandTimeout})
	switch line := strings.Join(args, " "); {
	case err != nil:
		return nil, fmt.Errorf("`%s`: %w", line, err)
	case res.TimedOut:
		return nil, fmt.Errorf("`%s` did not end within %v: run it yourself to see what it waits for", line, commandTimeout)
	case res.Exit != 0:
		return nil, fmt.Errorf("`%s` failed: %s", line, strings.TrimSpace(cmp.Or(stderr.String(), out.String(), fmt.Sprint("exit status ", res.Exit))))
	}
	return []byte(out.String()), nil
}
