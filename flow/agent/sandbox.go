package agent

import (
	"os"
	"path/filepath"

	"flowgate/flow/proc"
)

// The values of Options.Sandbox.
const (
	sandboxAuto = "auto"
	sandboxOn   = "on"
	sandboxOff  = "off"
)

const (
	sandboxedSentence = "Builders' commands run in %s's sandbox: they can write only to their lane, temporary folders and package caches."
	sandboxOffWarning = "The sandbox is turned off: builders' commands run with your rights."
)

// packageCaches are where build tools write outside a project: the variable that
// moves each, and its usual place in the home folder.
var packageCaches = []struct{ variable, usual string }{
	{"XDG_CACHE_HOME", ".cache"},
	{"GOCACHE", "Library/Caches"},
	{"GOMODCACHE", "go/pkg"},
	{"npm_config_cache", ".npm"},
	{"YARN_CACHE_FOLDER", ".yarn/berry"},
	{"BUN_INSTALL_CACHE_DIR", ".bun/install/cache"},
	{"UV_CACHE_DIR", ""},
	{"PIP_CACHE_DIR", ""},
	{"", ".local/share/pnpm/store"},
	{"", "Library/pnpm/store"},
	{"", ".cargo/registry"},
	{"", ".cargo/git"},
	{"", ".m2/repository"},
	{"", ".gradle/caches"},
	{"", ".gradle/wrapper"},
	{"", ".gradle/daemon"},
	{"", ".gradle/native"},
	{"", ".nuget/packages"},
}

// writableCaches lists the caches that a sandboxed builder may write. A sandbox can
// only open a folder that exists, so those that an installed tool would make are made.
func writableCaches(env []string) []string {
	home := proc.Getenv(env, "HOME")
	var dirs []string
	for _, cache := range packageCaches {
		dirs = append(dirs, proc.Getenv(env, cache.variable))
		if cache.usual != "" {
			dirs = append(dirs, filepath.Join(home, cache.usual))
		}
	}
	for _, root := range filepath.SplitList(proc.Getenv(env, "GOPATH")) {
		dirs = append(dirs, filepath.Join(root, "pkg"))
	}
	for tool, dir := range map[string]string{"sh": ".cache", "go": "go/pkg", "npm": ".npm"} {
		if _, err := proc.LookPath(tool, env); err == nil && filepath.IsAbs(home) {
			_ = os.MkdirAll(filepath.Join(home, dir), 0o755) // left out below if it fails
		}
	}
	var usable []string
	for _, dir := range dirs {
		if filepath.IsAbs(dir) && exists(dir) {
			usable = append(usable, dir)
		}
	}
	return usable
}
