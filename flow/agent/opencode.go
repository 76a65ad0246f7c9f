package agent

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"flowgate/flow/proc"
)

// runOpencode makes one call to opencode.
func (a acpAgent) runOpencode(ctx context.Context, c Call) Result {
	s := newSession(a.begin(c))
	env := opencodePermissions(c)
	if a.confined() {
		// It starts no shell for itself, so nothing is exempt.
		shell, err := confinedShell{shell: usersShell(a.Env, "SHELL"), exempt: "''"}.install(s.turn)
		if err != nil {
			return a.notConfined(ctx, err)
		}
		defer os.RemoveAll(filepath.Dir(shell))
		// Its shell setting comes before SHELL, and older versions have only the latter.
		env = append(append(env, ConfinedEnv(a.Env, c.Dir)...), "SHELL="+shell, a.opencodeConfig(shell))
	}
	return a.runSession(ctx, s, launch{args: a.args("acp"), env: env})
}

// opencodePermissions makes opencode ask, which it does not by default. A refusal ends
// its turn, so a tool that a role may never use is taken away instead.
func opencodePermissions(c Call) []string {
	askIf := func(allowed bool) string {
		if allowed {
			return "ask"
		}
		return "deny"
	}
	return []string{
		"OPENCODE_DISABLE_PROJECT_CONFIG=1",
		fmt.Sprintf(`OPENCODE_PERMISSION={"edit":%q,"bash":%q,"webfetch":%q}`,
			askIf(c.access() != reads), askIf(c.access() == builds), askIf(c.usesWeb())),
	}
}

// opencodeConfig adds a shell to the variable whose settings override those of opencode's files.
func (a acpAgent) opencodeConfig(shell string) string {
	const variable = "OPENCODE_CONFIG_CONTENT"
	quoted, _ := json.Marshal(shell) // a string always encodes
	settings := `"shell":` + string(quoted)
	for key, value := range parseCommentedJSON(proc.Getenv(a.Env, variable)).ForEach {
		if key.Type == gjson.String && key.Str != "shell" {
			settings += "," + key.Raw + ":" + value.Raw
		}
	}
	return variable + "={" + settings + "}"
}
