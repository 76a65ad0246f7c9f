package setup_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"flowgate/flow/agent"
	"flowgate/flow/agent/modeltest"
	"flowgate/flow/proc"
	"flowgate/flow/setup"
	"flowgate/spec/doc"
)

func TestEachCompanionHasItsSourceAndItsMakersPage(t *testing.T) {
	for _, c := range setup.Catalogue() {
		sourced := c.Kind == setup.Plugin && c.Marketplace != "" && c.Source != "" || c.Kind == setup.Server && len(c.Command) > 0
		if c.Purpose == "" || c.Note == "" || c.Kind != setup.Hook && (!sourced || !strings.HasPrefix(c.Docs, "https://")) {
			t.Errorf("incomplete: %+v", c)
		}
		if page, _ := os.ReadFile("../../docs/companions.md"); !strings.Contains(string(page), "`"+c.Name+"`") || !strings.Contains(string(page), c.Docs) {
			t.Errorf("docs/companions.md lacks %s or its page", c.Name)
		}
	}
}

// user has the real Claude Code, a home of their own and a marketplace on disk.
type user struct {
	*testing.T
	model     *modeltest.Server
	env       []string
	catalogue []setup.Companion
}

func newUser(t *testing.T) user {
	t.Parallel()
	model := modeltest.Serve(t, func(string) []modeltest.Step { return []modeltest.Step{modeltest.Say("Hello.")} })
	market := t.TempDir()
	u := user{t, model, model.Env(t, "claude"), []setup.Companion{
		{Name: "paint", Kind: setup.Plugin, Purpose: "Paints pages", Marketplace: "local", Source: market},
		{Name: "lost", Kind: setup.Plugin, Marketplace: "gone", Source: filepath.Join(market, "missing")},
		{Name: "docs", Kind: setup.Server, Purpose: "Looks things up", Command: []string{"true", "--flag"}},
		{Name: "hook", Kind: setup.Hook},
	}}
	u.save(market+"/.claude-plugin/marketplace.json", `{"name": "local", "owner": {"name": "T"}, "plugins": [{"name": "paint", "source": "./paint"}]}`)
	u.save(market+"/paint/.claude-plugin/plugin.json", `{"name": "paint", "version": "1.0.0"}`)
	return u
}

func (u user) save(path, text string) {
	if err := doc.Write(path, []byte(text)); err != nil {
		u.Fatal(err)
	}
}

func (u user) file(name string) string {
	return filepath.Join(proc.Getenv(u.env, "HOME"), ".claude", name)
}

func (u user) sh(line string) string {
	u.Helper()
	res, err := proc.Shell(u.Context(), line, proc.Cmd{Dir: u.TempDir(), Env: u.env})
	if err != nil || res.Exit != 0 {
		u.Fatalf("%s: %v\n%s", line, err, res.Output)
	}
	return res.Output
}

// finds inspects again, and requires the companions' states.
func (u user) finds(want ...setup.State) *setup.Claude {
	u.Helper()
	claude, err := setup.Inspect(u.Context(), u.catalogue, u.env)
	if err != nil {
		u.Fatal(err)
	}
	if !slices.EqualFunc(claude.Companions, want, func(s setup.Status, want setup.State) bool { return s.State == want }) {
		u.Fatalf("found %+v, want %v", claude.Companions, want)
	}
	return claude
}

func (u user) applies(claude *setup.Claude, remove bool, names ...string) (steps []string, err error) {
	var changes []setup.Change
	for _, name := range names {
		changes = append(changes, setup.Change{Name: name, Remove: remove})
	}
	err = claude.Apply(u.Context(), changes, setup.Options{OnStep: func(step string) { steps = append(steps, step) }})
	return steps, err
}

const no, yes = setup.Absent, setup.Installed

func TestClaudeCodeInstallsEnablesAndRemovesCompanions(t *testing.T) {
	u := newUser(t)
	u.save(u.file("CLAUDE.md"), "Be brief")
	u.save(u.file("settings.json"), `{"model": "opus", "unknown": {"kept": true}}`)

	_, err := u.applies(u.finds(no, no, no, no), false, "lost", "paint", "docs", "hook")
	if err == nil || !strings.HasPrefix(err.Error(), "lost: `claude plugin marketplace add") {
		t.Errorf("got %v", err)
	}
	if notes := u.sh("cat ~/.claude/CLAUDE.md"); !strings.Contains(notes, "Paints pages") || !strings.Contains(notes, "- docs") || strings.Contains(notes, "lost") {
		t.Errorf("CLAUDE.md: %s", notes)
	}

	u.sh("claude plugin disable paint@local")
	steps, err := u.applies(u.finds(setup.Disabled, no, yes, yes), false, "paint", "docs", "hook")
	if err != nil || !slices.Equal(steps, []string{"claude plugin enable paint@local --scope user"}) {
		t.Errorf("the rerun took %q: %v", steps, err)
	}

	if _, err := u.applies(u.finds(yes, no, yes, yes), true, "paint", "lost", "docs", "hook"); err != nil {
		t.Error(err)
	}
	u.finds(no, no, no, no)
	if left := u.sh("cat ~/.claude/CLAUDE.md ~/.claude/settings.json"); !strings.HasPrefix(left, "Be brief{") || !strings.Contains(left, `"kept": true`) {
		t.Errorf("left: %s", left)
	}
}

func TestTheHookServesTheUsersSessionsAndTheBlockReachesAgents(t *testing.T) {
	u := newUser(t)
	bin := t.TempDir()
	u.save(bin+"/flowgate", "#!/bin/sh\necho \"the spec's $1\"\n")
	u.env = append(u.env, "PATH="+bin+":"+os.Getenv("PATH"))
	u.sh("chmod +x " + bin + "/flowgate")
	if _, err := u.applies(u.finds(no, no, no, no), false, "hook", "docs"); err != nil {
		t.Fatal(err)
	}
	saw := func(text string) bool {
		return slices.ContainsFunc(u.model.Requests(), func(request string) bool { return strings.Contains(request, text) })
	}
	a, err := agent.New(agent.Options{Kind: "claude", Env: u.env})
	if err != nil {
		t.Fatal(err)
	}
	a.Run(t.Context(), agent.Call{Role: agent.Reviewer, Dir: t.TempDir(), Prompt: "Hello"})
	if !saw("Looks things up") || saw("the spec's context") {
		t.Errorf("the agent saw the block: %v, and the hook: %v", saw("Looks things up"), saw("the spec's context"))
	}
	if u.sh("env -u FLOWGATE_MARKS claude -p Hello"); !saw("the spec's context") {
		t.Error("the user's own session got no context")
	}
}
