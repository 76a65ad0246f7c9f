package agent

import (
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

// projectConfigs returns the project's config.toml files.
func projectConfigs(c Call) (configs []gjson.Result) {
	for _, root := range c.checkouts() {
		configs = append(configs, readTOML(filepath.Join(root, ".codex", "config.toml")))
	}
	return configs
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

// allTexts returns the strings that any of the configurations has in a list.
func allTexts(configs []gjson.Result, key string) (list []string) {
	for _, config := range configs {
		list = append(list, texts(config, key)...)
	}
	return list
}

// environmentLimits returns the settings that keep variables from an agent's commands.
func environmentLimits(user gjson.Result, project []gjson.Result) (settings []string) {
	const policy = "shell_environment_policy."
	all := append([]gjson.Result{user}, project...)
	if len(allTexts(project, policy+"exclude")) > 0 {
		settings = append(settings, policy+"exclude="+tomlList(allTexts(all, policy+"exclude")))
	}
	// In place of the user's own list, the project's could let more through.
	if only := allTexts(project, policy+"include_only"); len(only) > 0 && len(texts(user, policy+"include_only")) == 0 {
		settings = append(settings, policy+"include_only="+tomlList(only))
	}
	if inherit := strictest(all, policy+"inherit", "none", "core", "all"); inherit != "all" {
		settings = append(settings, policy+"inherit="+tomlString(inherit))
	}
	if slices.ContainsFunc(project, func(config gjson.Result) bool { return config.Get(policy+"ignore_default_excludes").Raw == "false" }) {
		settings = append(settings, policy+"ignore_default_excludes=false")
	}
	return settings
}

// narrow adds the limits of a project's profile. A path that it denies is denied in the
// checkout too. One that it makes read-only counts in the lane, unless it is denied already.
func (p *codexProfile) narrow(project codexProfile, checkouts []string) {
	if project.offline {
		p.network = "{enabled=false}"
	}
	for path, access := range project.files {
		if denies(access) || access == readAccess && (path == ":slash_tmp" || path == ":tmpdir") && !denies(p.files[path]) && !p.listsReads {
			p.files[path] = access
		}
	}
	for rel, access := range project.lane {
		if denies(access) {
			p.lane[rel] = access
			for _, root := range checkouts {
				if rel != "." && !strings.ContainsAny(root, globCharacters) {
					p.files[filepath.Join(root, rel)] = access
				}
			}
		}
	}
	for rel, access := range project.lane {
		if access == readAccess && filepath.IsLocal(rel) && !p.deniesInLane(rel) {
			p.lane[rel] = access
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

// passOnRules copies the project's forbidding rules to a .codex folder beside the lanes, and
// returns the settings with which Codex loads that folder and not the lane's own.
func passOnRules(c Call) (settings []string, err error) {
	if c.Checkout == "" || c.inPlace() {
		return nil, nil // in the user's checkout, their own trust decides
	}
	rules := map[string]string{}
	for _, root := range c.checkouts() {
		for _, path := range glob(root, ".codex/rules/*.rules") {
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
	return []string{"projects=" + trust.String(), "project_root_markers=" + tomlList([]string{lanesMarker})},
		os.WriteFile(filepath.Join(lanes, lanesMarker), nil, 0o600)
}

const lanesMarker = ".flowgate-lanes"
