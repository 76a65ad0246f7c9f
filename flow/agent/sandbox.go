package agent

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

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

// Confined reports whether builders run in a sandbox.
func (d Description) Confined() bool { return d.Sandbox == fmt.Sprintf(sandboxedSentence, d.Name) }

// Where build tools write outside a project, besides the user's cache folder.
var (
	cacheVariables = []string{
		"GOCACHE", "GOMODCACHE", "npm_config_cache", "YARN_CACHE_FOLDER", "BUN_INSTALL_CACHE_DIR", "UV_CACHE_DIR", "PIP_CACHE_DIR",
	}
	cachesInHome = []string{
		"go/pkg", ".npm", ".yarn/berry", ".bun/install/cache", ".local/share/pnpm/store", "Library/pnpm/store",
		".cargo/registry", ".cargo/git", ".m2/repository", ".nuget/packages",
		".gradle/caches", ".gradle/wrapper", ".gradle/daemon", ".gradle/native",
	}
)

// WritableCaches lists the package caches that a confined command may write. It first
// creates those that installed tools would create, since a sandbox opens only what exists.
func WritableCaches(env []string) []string {
	home := proc.Getenv(env, "HOME")
	roots := []string{cmp.Or(proc.Getenv(env, "XDG_CACHE_HOME"), filepath.Join(home, ".cache"))}
	if runtime.GOOS == "darwin" {
		roots = append(roots, filepath.Join(home, "Library/Caches"))
	}
	makeCaches(env, home, roots[len(roots)-1])
	var dirs []string
	for _, root := range roots {
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			// Ours holds the other lanes.
			if entry.IsDir() && entry.Name() != "flowgate" {
				dirs = append(dirs, filepath.Join(root, entry.Name()))
			}
		}
	}
	for _, name := range cacheVariables {
		dirs = append(dirs, proc.Getenv(env, name))
	}
	for _, dir := range cachesInHome {
		dirs = append(dirs, filepath.Join(home, dir))
	}
	for _, root := range filepath.SplitList(proc.Getenv(env, "GOPATH")) {
		dirs = append(dirs, filepath.Join(root, "pkg"))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) || !exists(dir) })
}

// makeCaches makes the folders that installed tools would make on first use, since
// a sandbox can only open one that exists.
func makeCaches(env []string, home, userCache string) {
	for _, cache := range []struct{ tool, parent, name string }{
		{"go", userCache, "go-build"}, {"go", home, "go/pkg"}, {"npm", home, ".npm"},
		{"pip3", userCache, "pip"}, {"uv", userCache, "uv"},
	} {
		if _, err := proc.LookPath(cache.tool, env); err == nil && filepath.IsAbs(cache.parent) {
			_ = os.MkdirAll(filepath.Join(cache.parent, cache.name), 0o755) // it stays closed
		}
	}
}
