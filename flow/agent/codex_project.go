package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"flowgate/spec/doc"
)

// Codex loads a project's .codex folder whole or not at all, and that folder can start
// programs and open the sandbox. So a lane is never trusted, and this file passes on
// the parts of the checkout's folder that can only narrow what an agent may do.

// projectConfigs returns the project's config.toml files, one for each of c.settingsFolders.
func projectConfigs(c Call) (configs []gjson.Result) {
	for _, folder := range c.settingsFolders() {
		configs = append(configs, readTOML(filepath.Join(folder.path, ".codex", "config.toml")))
	}
	return configs
}

// readOnlyBy returns the file by which the project keeps Codex from writing, or nothing.
// As in Codex, the file that is closest to the subproject decides.
func readOnlyBy(c Call) (file string) {
	folders := c.settingsFolders()
	for i, config := range projectConfigs(c) {
		switch cmp.Or(config.Get("default_permissions").Str, config.Get("sandbox_mode").Str) {
		case "":
		case ":read-only", "read-only":
			file = filepath.Join(folders[i].path, ".codex", "config.toml")
		default:
			file = ""
		}
	}
	return file
}

// strictest returns the value of a setting that comes first in order, among those
// that the configurations give it. The last of order is the default.
func strictest(configs []gjson.Result, key string, order ...string) string {
	for _, value := range order {
		if slices.ContainsFunc(configs, func(config gjson.Result) bool { return config.Get(key).Str == value }) {
			return value
		}
	}
	return order[len(order)-1]
}

// environmentLimits returns the settings that keep variables from an agent's commands.
func environmentLimits(user gjson.Result, project []gjson.Result) (settings []string) {
	const policy = "shell_environment_policy."
	all := append([]gjson.Result{user}, project...)
	if len(allTexts(project, policy+"exclude")) > 0 {
		settings = append(settings, policy+"exclude="+jsonList(allTexts(all, policy+"exclude")))
	}
	// In place of the user's own list, the project's could let more through.
	if only := allTexts(project, policy+"include_only"); len(only) > 0 && len(texts(user, policy+"include_only")) == 0 {
		settings = append(settings, policy+"include_only="+jsonList(only))
	}
	if inherit := strictest(all, policy+"inherit", "none", "core", "all"); inherit != "all" {
		settings = append(settings, policy+"inherit="+jsonString(inherit))
	}
	if slices.ContainsFunc(project, func(config gjson.Result) bool { return config.Get(policy+"ignore_default_excludes").Raw == "false" }) {
		settings = append(settings, policy+"ignore_default_excludes=false")
	}
	return settings
}

// narrow adds the limits of a project's profile, whose relative paths start in the folder base.
// A path that it denies is denied in the checkout too. One that it makes read-only counts in
// the lane, unless it is denied already.
func (p *codexProfile) narrow(project codexProfile, base string, checkouts []string) {
	if project.offline {
		p.network = "{enabled=false}"
	}
	for path, access := range project.files {
		if denies(access) || access == readAccess && (path == ":slash_tmp" || path == ":tmpdir") && !denies(p.files[path]) && !p.listsReads {
			p.files[path] = access
		}
	}
	for rel, access := range project.lane {
		if denies(access) && rel != "." {
			p.lane[filepath.Join(base, rel)] = access
			for _, root := range checkouts {
				if !strings.ContainsAny(root, globCharacters) {
					p.files[filepath.Join(root, base, rel)] = access
				}
			}
		}
	}
	for rel, access := range project.lane {
		if path := filepath.Join(base, rel); access == readAccess && rel != "." && filepath.IsLocal(path) && !p.deniesInLane(path) {
			p.lane[path] = access
		}
	}
}

func denies(access string) bool { return access == `"deny"` || access == `"none"` }

func (p *codexProfile) deniesInLane(rel string) bool {
	for denied, access := range p.lane {
		if below, err := filepath.Rel(denied, rel); denies(access) && err == nil && filepath.IsLocal(below) {
			return true
		}
	}
	return false
}

// rulesPreamble defines what a project's rules call in place of Codex's own functions. Rules
// are programs in Starlark, which can reach a function only by its name. A rule that allows
// a command would run it outside the sandbox, and host_executable can exempt one from a rule.
const rulesPreamble = `def only_limit(pattern, decision = "allow", *more, **named):
    if decision != "allow":
        prefix_rule(pattern, decision, *more, **named)

def left_out(*more, **named):
    pass

`

var limitingNames = strings.NewReplacer("prefix_rule", "only_limit", "network_rule", "left_out", "host_executable", "left_out")

// copyForbiddingRules copies the project's forbidding rules to a .codex folder beside the lanes, and
// returns the settings with which Codex loads that folder and not the lane's own.
func copyForbiddingRules(c Call) (settings []string, err error) {
	if c.Checkout == "" || c.inPlace() {
		return nil, nil // in the user's checkout, their own trust decides
	}
	rules := map[string]string{}
	for _, folder := range c.settingsFolders() {
		for _, path := range glob(folder.path, ".codex/rules/*.rules") {
			raw, err := doc.Read(path)
			if err != nil {
				return nil, err
			}
			text := rulesPreamble + limitingNames.Replace(doc.Text(raw))
			rules[doc.Hash(text)[:12]+"-"+filepath.Base(path)] = text
		}
	}
	if len(rules) == 0 {
		return nil, nil
	}
	lanes := realPath(filepath.Dir(c.Dir))
	for name, text := range rules {
		path := filepath.Join(lanes, ".codex", "rules", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return nil, err
		}
		if err := doc.Write(path, []byte(text)); err != nil {
			return nil, err
		}
	}
	for _, path := range glob(lanes, ".codex/rules/*.rules") {
		if rules[filepath.Base(path)] == "" {
			_ = os.Remove(path) // an outdated copy, which another call may have removed
		}
	}
	trust := table{filepath.Dir(c.Dir): `{trust_level="trusted"}`, lanes: `{trust_level="trusted"}`}
	trust[c.Dir], trust[realPath(c.Dir)] = `{trust_level="untrusted"}`, `{trust_level="untrusted"}`
	// Codex looks for .codex folders from the project's root down, and knows the root by a marker.
	return []string{"projects=" + trust.String(), "project_root_markers=" + jsonList([]string{lanesMarker})},
		os.WriteFile(filepath.Join(lanes, lanesMarker), nil, 0o600)
}

const lanesMarker = ".flowgate-lanes"
