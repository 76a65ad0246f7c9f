package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"flowgate/flow/proc"
)

// ClaudeFiles returns Claude Code's own folder, and the file that lists the
// user's MCP servers. A nil env means ours.
func ClaudeFiles(env []string) (dir, servers string) {
	home, moved := proc.Getenv(env, "HOME"), proc.Getenv(env, "CLAUDE_CONFIG_DIR")
	return cmp.Or(moved, filepath.Join(home, ".claude")), filepath.Join(cmp.Or(moved, home), ".claude.json")
}

// companionServers returns a permission rule for each MCP server that the named
// companions have installed for the user, by themselves or in a plugin. Claude Code
// starts the servers; a rule has to name one exactly.
func companionServers(names, env []string) []string {
	if len(names) == 0 {
		return nil
	}
	config, servers := ClaudeFiles(env)
	var rules []string
	for server := range readJSON(filepath.Split(servers)).Get("mcpServers").Map() {
		if slices.Contains(names, server) {
			rules = append(rules, serverRule(server))
		}
	}
	for id, installs := range readJSON(config, "plugins/installed_plugins.json").Get("plugins").Map() {
		plugin, _, _ := strings.Cut(id, "@")
		if !slices.Contains(names, plugin) && !slices.Contains(names, id) {
			continue
		}
		for _, server := range pluginServers(installs.Get("0.installPath").Str) {
			rules = append(rules, serverRule("plugin_"+plugin+"_"+server))
		}
	}
	slices.Sort(rules)
	return rules
}

// pluginServers lists the servers in a plugin's .mcp.json and in its manifest,
// which holds them or names the files that do.
func pluginServers(dir string) []string {
	sources := append(readJSON(dir, ".claude-plugin/plugin.json").Get("mcpServers").Array(), readJSON(dir, ".mcp.json"))
	var names []string
	for _, source := range sources {
		if source.Type == gjson.String {
			source = readJSON(dir, source.Str)
		}
		if wrapped := source.Get("mcpServers"); wrapped.Exists() {
			source = wrapped
		}
		for name := range source.Map() {
			names = append(names, name)
		}
	}
	return names
}

func serverRule(server string) string {
	return "mcp__" + strings.NewReplacer(".", "_", " ", "_", ":", "_").Replace(server)
}

// readJSON returns a file's content; a missing file has none.
func readJSON(dir, name string) gjson.Result {
	text, _ := os.ReadFile(filepath.Join(dir, name))
	return gjson.ParseBytes(text)
}
