package agent

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/semaphore"

	"flowgate/flow/proc"
)

// opencodeStarting is held from the start of an opencode process until its session is open.
// They all share one database, and of two that start together, one can exit with "database is locked".
var opencodeStarting = semaphore.NewWeighted(1)

// runOpencode makes one call to opencode.
func (a acpAgent) runOpencode(ctx context.Context, c Call) Result {
	if opencodeStarting.Acquire(ctx, 1) != nil {
		return Result{Outcome: Interrupted}
	}
	s := newSession(a.begin(c))
	s.onOpen = sync.OnceFunc(func() { opencodeStarting.Release(1) })
	defer s.onOpen()
	// The project's settings can start programs, so only what they deny is passed on.
	env := []string{"OPENCODE_DISABLE_PROJECT_CONFIG=1", "OPENCODE_PERMISSION=" + opencodePermissions(c, a.opencodeRules(c))}
	// By default a refused tool ends its turn, with no final message.
	settings := map[string]string{"experimental": `{"continue_loop_on_deny":true}`}
	if a.confined() {
		// It starts no shell for itself, so nothing is exempt.
		shell, err := confinedShell{shell: cmp.Or(usersShell(a.Env, "SHELL"), proc.ShellArgs("", a.Env)[0]), exempt: "''"}.install(s.turn)
		if err != nil {
			return a.notConfined(ctx, err)
		}
		defer os.RemoveAll(filepath.Dir(shell))
		// The setting comes before SHELL, which is all that older versions read.
		env, settings["shell"] = append(append(env, ConfinedEnv(a.Env, c.Dir)...), "SHELL="+shell), jsonString(shell)
	}
	return a.runSession(ctx, s, launch{args: a.args("acp"), env: append(env, a.opencodeConfig(settings))})
}

// opencodeRules returns the permission settings of the project, and then those of the user.
func (a acpAgent) opencodeRules(c Call) (sources []gjson.Result) {
	read := func(dir string, names ...string) {
		for _, name := range names {
			sources = append(sources, readCommentedJSON(filepath.Join(dir, name)).Get("permission"))
		}
	}
	for _, folder := range c.settingsFolders() {
		read(folder.path, "opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc")
	}
	config := cmp.Or(proc.Getenv(a.Env, "XDG_CONFIG_HOME"), filepath.Join(proc.Getenv(a.Env, "HOME"), ".config"))
	read(filepath.Join(config, "opencode"), "config.json", "opencode.json", "opencode.jsonc")
	read(proc.Getenv(a.Env, "OPENCODE_CONFIG"), "")
	sources = append(sources, parseCommentedJSON(proc.Getenv(a.Env, opencodeInline)).Get("permission"), gjson.Parse(proc.Getenv(a.Env, "OPENCODE_PERMISSION")))
	return slices.DeleteFunc(sources, func(source gjson.Result) bool { return !source.IsObject() })
}

// opencodePermissions makes opencode ask before it edits or runs, which it does not by
// default, and keeps what the sources deny. A tool that a role may never use is denied,
// which hides it from the model.
//
// The last rule that matches wins, but a key that the user has too would keep its earlier
// place. Keys are patterns, so each group of rules gets new ones by ending in one more star.
func opencodePermissions(c Call, sources []gjson.Result) string {
	mayUse := map[string]bool{"edit": c.access() != reads, "bash": c.access() == builds, "webfetch": c.usesWeb()}
	byRole := func(tool string) string {
		if allowed, limited := mayUse[tool]; limited && !allowed {
			return `"deny"`
		}
		return `"ask"`
	}
	var tools []string
	for _, tool := range slices.Sorted(maps.Keys(mayUse)) {
		tools = append(tools, jsonString(tool+"*")+":"+byRole(tool))
	}
	for i, source := range sources {
		denied := map[string]bool{}
		for tool, patterns := range source.ForEach {
			if !patterns.IsObject() {
				patterns = gjson.Parse(`{"*":` + patterns.Raw + `}`)
			}
			var rules []string
			for pattern, action := range patterns.ForEach {
				switch {
				case action.Str == "deny":
					denied[tool.Str], rules = true, append(rules, pattern.Raw+`:"deny"`)
				case denied[tool.Str] || denied["*"]: // an exception to the source's own denial
					rules = append(rules, pattern.Raw+":"+byRole(tool.Str))
				}
			}
			tools = append(tools, jsonString(tool.Str+strings.Repeat("*", i+2))+":"+jsonObject(rules))
		}
	}
	return jsonObject(tools)
}

// opencodeInline is the variable whose settings override those of opencode's files.
const opencodeInline = "OPENCODE_CONFIG_CONTENT"

// opencodeConfig returns the user's opencodeInline with some settings replaced. Their values are JSON.
func (a acpAgent) opencodeConfig(replaced map[string]string) string {
	var settings []string
	for key, value := range parseCommentedJSON(proc.Getenv(a.Env, opencodeInline)).ForEach {
		if key.Type == gjson.String && replaced[key.Str] == "" {
			settings = append(settings, key.Raw+":"+value.Raw)
		}
	}
	for key, value := range replaced {
		settings = append(settings, jsonString(key)+":"+value)
	}
	return opencodeInline + "=" + jsonObject(settings)
}
