package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"flowgate/flow/proc"
)

// codex is Codex in exec mode. It brings its own sandbox, which is also what
// keeps each role to its access.
type codex struct{ program }

func (a codex) Describe() Description {
	if a.Sandbox == sandboxOff {
		return Description{a.name, a.Model, sandboxOffWarning}
	}
	return Description{a.name, a.Model, fmt.Sprintf(sandboxedSentence, a.name)}
}

func (a codex) Check(ctx context.Context) error {
	if err := a.program.Check(ctx); err != nil {
		return err
	}
	if a.needsNoLogin() {
		return nil
	}
	if said, no := a.ask(ctx, a.args("login", "status")...); no && strings.Contains(said, "Not logged in") {
		return a.notLoggedIn()
	}
	return nil
}

// needsNoLogin reports a set-up that works although `codex login status` denies it.
func (a codex) needsNoLogin() bool {
	home := cmp.Or(proc.Getenv(a.Env, "CODEX_HOME"), filepath.Join(proc.Getenv(a.Env, "HOME"), ".codex"))
	text, _ := os.ReadFile(filepath.Join(home, "config.toml"))
	var config struct {
		Provider string `toml:"model_provider"`
	}
	_ = toml.Unmarshal(text, &config) // Codex names its own configuration's faults
	return proc.Getenv(a.Env, "CODEX_API_KEY") != "" || config.Provider != "" && config.Provider != "openai"
}

func (a codex) Run(ctx context.Context, c Call) Result {
	t := a.begin(c)
	stream := codexStream{turn: t}
	result := t.run(ctx, launch{
		args:   a.args(a.flags(c)...),
		stdin:  strings.NewReader(c.Prompt),
		stdout: &events{handle: stream.handle},
		settle: stream.settle,
	})
	// A rejected patch is in the program's log, and in none of its events.
	if result.Outcome == Done && strings.Contains(t.stderr.String(), "error=patch rejected") {
		result.Outcome, result.Detail = Denied, a.explain(Denied, "an edit outside its access")
	}
	return result
}

func (a codex) flags(c Call) []string {
	web := "disabled"
	if c.usesWeb() {
		web = "live"
	}
	flags := append([]string{
		"exec", "--json", "--ephemeral", "--skip-git-repo-check",
		"-c", "features.unbounded_connection_retries=false", // or it waits for a network for ever
		"-c", "web_search=" + tomlString(web),
	}, a.modelFlag()...)
	return append(append(flags, a.grant(c)...), "-")
}

func (a codex) grant(c Call) []string {
	switch {
	case c.access() == reads:
		return []string{"--sandbox", "read-only"}
	case c.access() == writesOutput && strings.ContainsAny(filepath.Dir(c.Output), "*?[]"):
		// Codex would take the folder for a pattern, and refuse to start.
		return []string{"--sandbox", "workspace-write"}
	case c.access() == writesOutput:
		// Its sandbox opens folders, not files.
		return []string{
			"-c", `default_permissions="flowgate"`,
			"-c", `permissions.flowgate.filesystem={":root"="read",` + tomlString(filepath.Dir(c.Output)) + `="write"}`,
		}
	case a.Sandbox == sandboxOff:
		return []string{"--sandbox", "danger-full-access"}
	}
	// Without network access a test cannot even listen on loopback.
	flags := []string{"--sandbox", "workspace-write", "-c", "sandbox_workspace_write.network_access=true"}
	for _, dir := range WritableCaches(a.Env) {
		flags = append(flags, "--add-dir", dir)
	}
	return flags
}

// tomlString quotes text for a -c option. A JSON string is a TOML one.
func tomlString(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
