package agent

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"flowgate/flow/proc"
)

// claudeLimits is what Claude Code's settings files forbid. Claude Code is told not
// to load the repository's files, since they can also run hooks and allow things, so
// we pass on the parts that can only narrow what an agent may do.
type claudeLimits struct {
	deny, ask                     []string // permission rules
	denyRead, denyWrite           []string // the sandbox's paths
	deniedDomains, allowedDomains []string
	wantSandbox                   bool // the repository's settings turn the sandbox on

	// From the user's own settings.
	ownSandbox          bool
	unsandboxedCommands bool // some commands are exempt from the sandbox
}

func (a claude) userSettings() gjson.Result {
	dir, _ := ClaudeFiles(a.Env)
	return readJSON(dir, "settings.json")
}

func (a claude) limits(c Call) claudeLimits {
	user := a.userSettings()
	l := claudeLimits{
		ownSandbox:          user.Get("sandbox.enabled").Bool(),
		unsandboxedCommands: len(user.Get("sandbox.excludedCommands").Array()) > 0,
	}
	home := proc.Getenv(a.Env, "HOME")
	// Claude Code loads the user's file itself, but its paths have to cover the lanes too.
	l.add(user, pathMapper{c, home, ""})
	for _, folder := range c.settingsFolders() {
		for _, name := range []string{".claude/settings.json", ".claude/settings.local.json"} {
			file := readJSON(folder.path, name)
			l.add(file, pathMapper{c, home, folder.rel})
			l.wantSandbox = l.wantSandbox || file.Get("sandbox.enabled").Bool()
		}
	}
	return l
}

// add takes the limits in one settings file.
func (l *claudeLimits) add(file gjson.Result, paths pathMapper) {
	mapped := func(key string, to func(string) []string) (all []string) {
		for _, entry := range texts(file, key) {
			all = append(all, to(entry)...)
		}
		return all
	}
	l.deny = append(l.deny, mapped("permissions.deny", paths.rules)...)
	l.ask = append(l.ask, mapped("permissions.ask", paths.rules)...)
	l.denyRead = append(l.denyRead, mapped("sandbox.filesystem.denyRead", paths.sandboxPaths)...)
	l.denyWrite = append(l.denyWrite, mapped("sandbox.filesystem.denyWrite", paths.sandboxPaths)...)
	l.deniedDomains = append(l.deniedDomains, texts(file, "sandbox.network.deniedDomains")...)
	l.allowedDomains = append(l.allowedDomains, texts(file, "sandbox.network.allowedDomains")...)
}

// pathMapper makes a limit on one of the project's files hold for each copy of that
// file: in the call's lane, in the other lanes, and in the user's checkout.
type pathMapper struct {
	Call
	home   string
	folder string // where in the project the settings file is, or "" for the user's own
}

// copies returns absolute patterns for a pattern that starts at the top of the project.
func (m pathMapper) copies(pattern string) []string {
	var all []string
	for _, root := range append([]string{m.Dir}, m.checkouts()...) {
		all = append(all, literalPattern(root)+"/"+pattern)
	}
	if m.Checkout != "" && !m.inPlace() {
		all = append(all, literalPattern(filepath.Dir(m.Dir))+"/*/"+pattern)
	}
	return slices.Compact(all)
}

// inProject returns an absolute path, or one that starts with ~/, from the top of the checkout.
func (m pathMapper) inProject(path string) (rel string, ok bool) {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		path = m.home + "/" + rest
	}
	for _, root := range m.checkouts() {
		if rel, ok := strings.CutPrefix(path, root+"/"); ok {
			return rel, true
		}
	}
	return "", false
}

// rules returns a permission rule, and the same for each copy of the files that it
// names. In a rule, //path is absolute, and /path starts where its settings file is.
func (m pathMapper) rules(rule string) (rules []string) {
	tool, pattern, _ := strings.Cut(strings.TrimSuffix(rule, ")"), "(")
	rel, ok, asWritten := strings.TrimPrefix(pattern, "./"), true, m.folder != ""
	switch {
	case tool != "Read" && tool != "Edit" || pattern == "" || pattern[0] == '!':
		ok = false
	case strings.HasPrefix(pattern, "//") || pattern[0] == '~':
		rel, ok = m.inProject(strings.TrimPrefix(pattern, "/"))
	case m.folder != "" && m.folder != ".":
		rel, asWritten = patternBelow(m.folder, pattern), false // as written, it would start at the top
	case pattern[0] == '/':
		rel, ok = pattern[1:], m.folder != ""
	}
	if asWritten {
		rules = append(rules, rule)
	}
	if ok {
		for _, path := range m.copies(rel) {
			rules = append(rules, tool+"(/"+path+")")
		}
	}
	return rules
}

// sandboxPaths does the same for a path in the sandbox's settings, where /path is
// absolute, and a relative path starts where its settings file is.
func (m pathMapper) sandboxPaths(path string) []string {
	if !filepath.IsAbs(path) && path[0] != '~' {
		if m.folder == "" {
			return nil
		}
		return m.copies(filepath.Join(literalPattern(m.folder), path))
	}
	if rel, ok := m.inProject(path); ok {
		return m.copies(rel)
	}
	return []string{path}
}
