package agent

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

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

// Where build tools write outside a project, besides the user's cache folder.
var (
	cacheVariables = []string{
		"GOCACHE", "GOMODCACHE", "npm_config_cache", "YARN_CACHE_FOLDER", "BUN_INSTALL_CACHE_DIR", "UV_CACHE_DIR", "PIP_CACHE_DIR",
	}
	cachesInHome = []string{
		"go/pkg", ".npm", ".yarn/berry", ".bun/install/cache",
		".cargo/registry", ".cargo/git", ".m2/repository", ".nuget/packages",
		".gradle/caches", ".gradle/wrapper", ".gradle/daemon", ".gradle/native",
	}
)

// WritableCaches lists the package caches that a confined command may write. It first
// creates those that installed tools would create, since a sandbox opens only what exists.
func WritableCaches(env []string) []string {
	home := proc.Getenv(env, "HOME")
	makeCaches(env, home, userCache(env))
	var dirs []string
	for _, root := range slices.Compact([]string{xdgCache(env), userCache(env)}) {
		entries, _ := os.ReadDir(root)
		for _, entry := range entries {
			// flowgate's own folder holds the other lanes.
			if entry.IsDir() && entry.Name() != "flowgate" {
				dirs = append(dirs, filepath.Join(root, entry.Name()))
			}
		}
	}
	for _, name := range cacheVariables {
		dirs = append(dirs, proc.Getenv(env, name))
	}
	dirs = append(dirs, pnpmStore(env), filepath.Join(pnpmHome(env), pnpmVersions))
	for _, dir := range cachesInHome {
		dirs = append(dirs, filepath.Join(home, dir))
	}
	for _, root := range filepath.SplitList(proc.Getenv(env, "GOPATH")) {
		dirs = append(dirs, filepath.Join(root, "pkg"))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) || !exists(dir) })
}

// userCache returns the system's usual folder for a user's caches.
func userCache(env []string) string {
	if runtime.GOOS == "darwin" {
		return filepath.Join(proc.Getenv(env, "HOME"), "Library/Caches")
	}
	return xdgCache(env)
}

// xdgCache returns the folder for caches on Linux, which some tools use on macOS too.
func xdgCache(env []string) string {
	return cmp.Or(proc.Getenv(env, "XDG_CACHE_HOME"), filepath.Join(proc.Getenv(env, "HOME"), ".cache"))
}

// makeCaches makes the folders that installed tools would make on first use, since
// a sandbox can only open one that exists.
func makeCaches(env []string, home, userCache string) {
	for _, cache := range []struct{ tool, parent, name string }{
		{"go", userCache, "go-build"}, {"go", home, "go/pkg"}, {"npm", home, ".npm"},
		{"pip3", userCache, "pip"}, {"uv", userCache, "uv"}, {"poetry", userCache, "pypoetry"}, {"pdm", userCache, "pdm"}, {"pipenv", userCache, "pipenv"},
		{"pnpm", pnpmStore(env), ""}, {"pnpm", pnpmHome(env), pnpmVersions}, {"pnpm", userCache, "pnpm"}, {"corepack", userCache, "node"},
		{"yarn", userCache, "yarn"}, {"yarn", home, ".yarn/berry"}, {"bun", home, ".bun/install/cache"}, {"composer", userCache, "composer"},
		{"cargo", home, ".cargo/registry"}, {"cargo", home, ".cargo/git"}, {"mvn", home, ".m2/repository"}, {"dotnet", home, ".nuget/packages"},
	} {
		if _, err := proc.LookPath(cache.tool, env); err == nil && filepath.IsAbs(cache.parent) {
			_ = os.MkdirAll(filepath.Join(cache.parent, cache.name), 0o755) // if this fails, the folder is left out
		}
	}
}

// pnpmVersions is where, in its home, pnpm keeps the version of itself that a project's packageManager field asks for.
const pnpmVersions = ".tools"

func pnpmHome(env []string) string {
	home := proc.Getenv(env, "HOME")
	data := filepath.Join(home, ".local", "share")
	if runtime.GOOS == "darwin" {
		data = filepath.Join(home, "Library")
	}
	return cmp.Or(proc.Getenv(env, "PNPM_HOME"), filepath.Join(cmp.Or(proc.Getenv(env, "XDG_DATA_HOME"), data), "pnpm"))
}

// pnpmStore returns the folder in which pnpm keeps packages.
func pnpmStore(env []string) string {
	return cmp.Or(proc.Getenv(env, "pnpm_config_store_dir"), proc.Getenv(env, "npm_config_store_dir"), filepath.Join(pnpmHome(env), "store"))
}

// pnpmStoreEnv keeps pnpm to its usual store. In a sandbox the store looks like another
// file system, so pnpm would choose a new one, and then refuse the lane's node_modules.
func pnpmStoreEnv(env []string, lane string) []string {
	store := pnpmStore(env)
	if !filepath.IsAbs(store) || !exists(store) {
		return nil
	}
	// Before version 11 pnpm reads only npm's variables. npm warns of this one, so only a pnpm project gets it.
	for _, pattern := range []string{"pnpm-*.yaml", "*/pnpm-*.yaml", "*/*/pnpm-*.yaml"} {
		if found, _ := fs.Glob(os.DirFS(lane), pattern); len(found) > 0 {
			return []string{"pnpm_config_store_dir=" + store, "npm_config_store_dir=" + store}
		}
	}
	return []string{"pnpm_config_store_dir=" + store}
}

// toolchainDirs lists the folders that hold standard libraries and packages installed for the whole system or user.
func toolchainDirs(env []string) []string {
	dirs := []string{"/usr/include", "/usr/lib", "/usr/local/include", "/usr/local/lib", "/opt/homebrew/Cellar", proc.Getenv(env, "GOROOT")}
	if program, err := proc.LookPath("go", env); err == nil {
		if root := filepath.Dir(filepath.Dir(realPath(program))); exists(filepath.Join(root, "src", "runtime")) {
			dirs = append(dirs, root)
		}
	}
	for _, dir := range []string{".rustup/toolchains", ".pyenv/versions", ".rbenv/versions", ".nvm/versions", ".local/lib", ".local/share/uv/python", ".pub-cache/hosted"} {
		dirs = append(dirs, filepath.Join(proc.Getenv(env, "HOME"), dir))
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) || !exists(dir) })
}

// ignorePlaceholders has the lane's git ignore the files and folders that a sandbox puts
// at the top of the lane. Otherwise `git add -A` and `git stash -u` fail on them.
func ignorePlaceholders(lane string, names []string) {
	lines := "\n/" + strings.Join(names, "\n/") + "\n"
	// Without them, only those git commands fail.
	_ = editExcludes(lane, func(old string) string { return strings.Replace(old, lines, "", 1) + lines })
}

// editExcludes rewrites the lane's own .git/info/exclude.
func editExcludes(lane string, edit func(old string) string) error {
	// An earlier agent may have left a link in .git, so stay inside the lane.
	root, err := os.OpenRoot(lane)
	if err != nil {
		return err
	}
	defer root.Close()
	path := filepath.Join(".git", "info", "exclude")
	if info, err := root.Lstat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > 1<<20) {
		return fmt.Errorf("%s in the lane is not a list of patterns", path)
	}
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	old, err := root.ReadFile(path)
	if err != nil && !os.IsNotExist(err) {
		return err
	}
	return root.WriteFile(path, []byte(edit(string(old))), 0o644)
}
