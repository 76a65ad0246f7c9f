package agent

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// inLaneKey stands for the lane in a permission profile. Paths below it are relative.
const inLaneKey = ":workspace_roots"

// config returns the user's config.toml. Codex itself names any fault in it.
func (a codex) config() gjson.Result { return readTOML(filepath.Join(a.home(), "config.toml")) }

// flags returns a call's command line, with more settings for -c.
func (a codex) flags(t *turn, more []string) []string {
	config, project := a.config(), projectConfigs(t.Call)
	all := append([]gjson.Result{config}, project...)
	web := "disabled"
	if t.usesWeb() {
		web = strictest(all, "web_search", "disabled", "cached", "indexed", "live")
	}
	settings := []string{
		"features.unbounded_connection_retries=false", // otherwise it waits for a network forever
		// A sub-agent's tokens would go uncounted, and its thread would stay in the user's history.
		"features.multi_agent=false", "features.multi_agent_v2=false", "agents.enabled=false",
		`approval_policy="never"`, // so that nothing can approve a command outside the sandbox
		"features.apps=false", "web_search=" + jsonString(web),
	}
	settings = slices.Concat(settings, environmentLimits(config, project), more)
	servers := table{}
	for name := range config.Get("mcp_servers").Map() {
		key := "mcp_servers." + gjson.Escape(name)
		turnedOff := slices.ContainsFunc(project, func(c gjson.Result) bool { return c.Get(key+".enabled").Raw == "false" })
		if t.access() == reads || !slices.Contains(a.Companions, name) || turnedOff {
			servers[name] = "{enabled=false}"
		} else if tools := allTexts(all, key+".disabled_tools"); len(tools) > 0 {
			servers[name] = "{disabled_tools=" + jsonList(tools) + "}"
		}
	}
	if len(servers) > 0 {
		settings = append(settings, "mcp_servers="+servers.String())
	}
	// Without --cd, newer versions resume a thread in its earlier folder, which is another task's lane by now.
	flags := append([]string{"exec", "--json", "--skip-git-repo-check", "--cd=" + cmp.Or(t.Dir, ".")}, t.program.modelFlag()...)
	if a.Sandbox == sandboxOff && (t.access() == builds || a.sandboxFault() != "") {
		flags = append(flags, "--sandbox", "danger-full-access")
	} else {
		settings = append(settings, `default_permissions="flowgate"`, "permissions.flowgate="+a.profile(t.Call, config, project).String())
	}
	for _, setting := range settings {
		flags = append(flags, "-c", setting)
	}
	return flags
}

// profile returns the permission profile of a call: what its role needs, with the
// limits in the user's own configuration and in the project's.
func (a codex) profile(c Call, config gjson.Result, project []gjson.Result) table {
	own := readProfile(config, c.access() == builds)
	folders := c.settingsFolders()
	for i, config := range project {
		// Relative paths start where Codex does, which may be beside the file or in the subproject.
		for _, base := range slices.Compact([]string{folders[i].rel, filepath.Clean(c.Subproject)}) {
			own.narrow(readProfile(config, true), base, c.checkouts())
		}
	}
	files, lane := table{}, table{".": readAccess}
	set := func(access string, dirs ...string) {
		for _, dir := range dirs {
			if !strings.ContainsAny(dir, globCharacters) { // Codex would refuse to start
				files[dir] = access
			}
		}
	}
	profile := table{"extends": jsonString(":read-only")}
	switch {
	case c.access() == builds:
		profile["extends"], profile["network"], lane["."] = jsonString(":workspace"), own.network, writeAccess
		if !c.inPlace() {
			lane[".git"] = writeAccess // which Codex otherwise keeps read-only
		}
		set(writeAccess, slices.Concat(WritableCaches(a.Env), a.Writable)...)
	case c.inspects() && readOnlyBy(c) == "":
		set(writeAccess, append(WritableCaches(a.Env), ":tmpdir")...)
	}
	if c.access() == writesOutput {
		// Its sandbox opens folders, not files.
		folder, _ := c.inLane(filepath.Dir(c.Output))
		if strings.ContainsAny(folder, globCharacters) {
			folder = "."
		}
		lane[folder] = writeAccess
	}
	set(readAccess, c.unwritable()...)
	if rules := filepath.Join(filepath.Dir(c.Dir), ".codex"); !c.inPlace() && exists(filepath.Join(filepath.Dir(c.Dir), lanesMarker)) {
		set(readAccess, rules) // Codex trusts it, and the lanes may be in a temporary folder
	}
	if own.listsReads {
		delete(profile, "extends")
	}
	for path, access := range own.files {
		if access != readAccess || files[path] == "" || c.access() == builds {
			files[path] = access
		}
	}
	delete(own.lane, ".")
	maps.Copy(lane, own.lane)
	files[inLaneKey] = lane.String()
	profile["filesystem"] = files.String()
	return profile
}

// The kinds of access in a profile, as TOML.
const (
	readAccess  = `"read"`
	writeAccess = `"write"`
)

const globCharacters = "*?[]"

// codexProfile is what a configuration says of files and the network. The values are TOML.
type codexProfile struct {
	files, lane table
	network     string
	offline     bool // it turns the network off
	listsReads  bool // only the listed paths may be read
}

// readProfile reads a configuration's default permission profile, or its older sandbox
// settings. Unless mayWrite, the folders that it opens for writing can only be read.
func readProfile(config gjson.Result, mayWrite bool) codexProfile {
	p := codexProfile{files: table{}, lane: table{}}
	take := func(into table, path string, access gjson.Result) {
		if _, set := into[path]; !set {
			if into[path] = tomlValue(access); !mayWrite {
				into[path] = strings.ReplaceAll(into[path], "="+writeAccess, "="+readAccess)
				if into[path] == writeAccess {
					into[path] = readAccess
				}
			}
		}
	}
	profiles, name := config.Get("permissions").Map(), config.Get("default_permissions").Str
	own := profiles[name].Exists()
	for profiles[name].Exists() {
		profile := profiles[name]
		delete(profiles, name) // so that a cycle ends
		for path, access := range profile.Get("filesystem").Map() {
			if path != inLaneKey {
				take(p.files, path, access)
				continue
			}
			for rel, access := range access.Map() {
				take(p.lane, rel, access)
			}
		}
		if network := profile.Get("network"); network.Exists() && p.network == "" {
			p.network, p.offline = tomlValue(network), !network.Get("enabled").Bool()
		}
		name = profile.Get("extends").Str
	}
	if own {
		p.offline = p.offline || p.network == ""
		p.listsReads, p.network = name == "", cmp.Or(p.network, "{enabled=false}")
		return p
	}
	older := config.Get("sandbox_workspace_write")
	// With no network a test cannot even listen on loopback, so it is on unless the user has turned it off.
	p.network = "{enabled=" + cmp.Or(older.Get("network_access").Raw, "true") + "}"
	p.offline = older.Get("network_access").Raw == "false"
	for _, dir := range older.Get("writable_roots").Array() {
		take(p.files, dir.Str, gjson.Parse(writeAccess))
	}
	for key, path := range map[string]string{"exclude_slash_tmp": ":slash_tmp", "exclude_tmpdir_env_var": ":tmpdir"} {
		if older.Get(key).Bool() {
			p.files[path] = readAccess
		}
	}
	return p
}

// table is a TOML table for a -c option. Its values are TOML already.
type table map[string]string

func (t table) String() string {
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(t)) {
		pairs = append(pairs, jsonString(key)+"="+t[key])
	}
	return "{" + strings.Join(pairs, ",") + "}"
}

// tomlValue writes a value of the user's configuration as TOML on one line.
func tomlValue(value gjson.Result) string {
	if !value.IsObject() {
		return value.Raw
	}
	t := table{}
	for key, member := range value.Map() {
		t[key] = tomlValue(member)
	}
	return t.String()
}
