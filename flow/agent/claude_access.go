package agent

import (
	"runtime"
	"slices"
	"strings"
)

// claudeProtected names the files and folders that Claude Code refuses to write with
// no person there, at any depth, whatever its permission rules say.
var claudeProtected = strings.Fields(`
	.claude .vscode .idea .husky .cargo .devcontainer .yarn .mvn .config/git
	.gitconfig .gitmodules .bashrc .bash_profile .bash_login .bash_aliases .bash_logout .profile
	.zshrc .zprofile .zshenv .zlogin .zlogout .envrc .ripgreprc .mcp.json .claude.json
	.npmrc .yarnrc .yarnrc.yml .pnp.cjs .pnp.loader.mjs .pnpmfile.cjs bunfig.toml .bunfig.toml
	.bazelrc .bazelversion .bazeliskrc .pre-commit-config.yaml lefthook.yml .lefthook.yml lefthook.yaml .lefthook.yaml
	gradle-wrapper.properties maven-wrapper.properties .devcontainer.json pyrightconfig.json`)

// claudeSettings is what we pass with --settings. Claude Code adds its lists to those
// in the user's settings, and any other value here replaces the user's.
type claudeSettings struct {
	Permissions struct {
		Allow []string `json:"allow,omitempty"`
		Deny  []string `json:"deny,omitempty"`
		Ask   []string `json:"ask,omitempty"`
	} `json:"permissions"`
	Sandbox *claudeSandbox `json:"sandbox,omitempty"`
	// Env comes before both the environment and the user's own settings.
	Env struct {
		Shell string `json:"CLAUDE_CODE_SHELL,omitempty"`
		// Session makes each call's settings differ. For each command, the sandbox makes and removes a temporary
		// file that is named for their content, so parallel calls with the same settings would fail each other's commands.
		Session string `json:"FLOWGATE_SESSION"`
	} `json:"env"`

	usesServers bool
}

type claudeSandbox struct {
	Enabled           bool `json:"enabled"`
	FailIfUnavailable bool `json:"failIfUnavailable"`
	AllowUnsandboxed  bool `json:"allowUnsandboxedCommands"`
	// TrustService lets Go programs verify certificates on macOS.
	TrustService bool `json:"enableWeakerNetworkIsolation,omitempty"`
	Filesystem   struct {
		AllowWrite []string `json:"allowWrite,omitempty"`
		DenyWrite  []string `json:"denyWrite,omitempty"`
		DenyRead   []string `json:"denyRead,omitempty"`
	} `json:"filesystem"`
	Network struct {
		AllowedDomains    []string `json:"allowedDomains,omitempty"`
		DeniedDomains     []string `json:"deniedDomains,omitempty"`
		AllowLocalBinding bool     `json:"allowLocalBinding,omitempty"`
		AllowUnixSockets  bool     `json:"allowAllUnixSockets,omitempty"`
	} `json:"network"`
}

// toolsAndSettings returns the tools that a call's role has, and the rules for them.
func (a claude) toolsAndSettings(t *turn) (tools []string, s claudeSettings) {
	limits := a.limits(t.Call)
	s.Permissions.Deny, s.Permissions.Ask = limits.deny, limits.ask
	// Without these, a rule of the user's that allows every edit would let the file tools change the checkout.
	for _, dir := range t.unwritable() {
		s.Permissions.Deny = append(s.Permissions.Deny, "Edit(/"+literalPattern(dir)+"/**)")
	}
	allow := func(rules ...string) { s.Permissions.Allow = append(s.Permissions.Allow, rules...) }
	tools = []string{"Read", "Grep", "Glob"}
	if t.usesWeb() {
		tools = append(tools, "WebSearch", "WebFetch")
		allow("WebSearch", "WebFetch")
	}
	for _, dir := range t.readable() {
		allow("Read(/" + literalPattern(dir) + "/**)")
	}
	// With no rule that allows it, Bash runs only commands that it knows to be harmless, such as git log.
	switch t.access() {
	case reads:
		if !t.inspects() {
			return tools, s
		}
		tools = append(tools, "Bash")
	case writesOutput:
		tools = append(tools, "Bash", "Write", "Edit")
		output, _ := t.inLane(t.Output)
		allow("Edit(./" + literalPattern(output) + ")")
	case builds:
		tools = append(tools, "Bash", "Write", "Edit")
		allow("Bash", "Read(//**)") // its commands can read any file already
		s.Permissions.Deny = append(s.Permissions.Deny, "Bash(git push:*)")
		if t.inPlace() {
			s.Permissions.Deny = append(s.Permissions.Deny, "Bash(git commit:*)")
		}
	}
	if a.sandboxed() || limits.wantSandbox && a.canSandbox() {
		s.Sandbox = a.sandbox(t.Call, limits)
		if t.inspects() && !limits.unsandboxedCommands {
			allow("Bash")
		}
	}
	if t.access() != reads {
		tools = append(tools, "Skill")
		allow("Skill")
		companions, others := claudeServers(a.Companions, a.Env)
		for _, server := range companions {
			allow(serverRule(server))
		}
		// Claude Code starts all of the user's servers or none. A denied one's tools are not sent to the model.
		if s.usesServers = len(companions) > 0; s.usesServers {
			for _, server := range others {
				s.Permissions.Deny = append(s.Permissions.Deny, serverRule(server))
			}
		}
	}
	return tools, s
}

// sandbox returns the sandbox for a call's commands. Where the user has set up a
// sandbox of their own, this opens nothing beyond it but their sandbox_writable folders.
func (a claude) sandbox(c Call, limits claudeLimits) *claudeSandbox {
	s := &claudeSandbox{Enabled: true, FailIfUnavailable: true}
	files, network := &s.Filesystem, &s.Network
	files.DenyRead, files.DenyWrite, network.DeniedDomains = limits.denyRead, slices.Concat(limits.denyWrite, c.unwritable()), limits.deniedDomains
	if c.access() != builds {
		files.DenyWrite = append(files.DenyWrite, c.Dir)
		if c.inspects() && !limits.ownSandbox {
			files.AllowWrite = WritableCaches(a.Env)
		}
		return s
	}
	files.AllowWrite = a.Writable
	if limits.ownSandbox {
		return s
	}
	files.AllowWrite = slices.Concat(a.Writable, WritableCaches(a.Env), []string{realPath("/tmp")})
	network.AllowLocalBinding, network.AllowUnixSockets, s.TrustService = true, true, runtime.GOOS == "darwin"
	if network.AllowedDomains = limits.allowedDomains; len(limits.allowedDomains) == 0 {
		network.AllowedDomains = []string{"*"} // a project's packages may come from any host
	}
	return s
}

// claudePlaceholders are the names at the top of the lane that Claude Code's sandbox
// on Linux covers with a device file, so that no command can create them.
var claudePlaceholders = strings.Fields(`
	.bash_profile .bashrc .claude .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode .zprofile .zshrc`)

// literalPattern escapes a path for a permission rule, which is a gitignore pattern.
func literalPattern(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`).Replace(path)
}
