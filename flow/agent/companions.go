package agent

import (
	"cmp"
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

// claudeServers returns Claude Code's names for the MCP servers that the user has
// installed, by themselves or in a plugin: those of the named companions, and the others.
func claudeServers(names, env []string) (companions, others []string) {
	add := func(server string, isCompanion bool) {
		if isCompanion {
			companions = append(companions, server)
		} else {
			others = append(others, server)
		}
	}
	config, servers := ClaudeFiles(env)
	for server := range readJSON(filepath.Split(servers)).Get("mcpServers").Map() {
		add(server, slices.Contains(names, server))
	}
	for id, installs := range readJSON(config, "plugins/installed_plugins.json").Get("plugins").Map() {
		plugin, _, _ := strings.Cut(id, "@")
		for _, server := range pluginServers(installs.Get("0.installPath").Str) {
			add("plugin:"+plugin+":"+server, slices.Contains(names, plugin) || slices.Contains(names, id))
		}
	}
	slices.Sort(companions)
	slices.Sort(others)
	return companions, others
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

// serverRule returns the permission rule for all the tools of a server.
func serverRule(server string) string {
	return "mcp__" + strings.NewReplacer(".", "_", " ", "_", ":", "_").Replace(server)
}
