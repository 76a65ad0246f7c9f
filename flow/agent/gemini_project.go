package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"flowgate/spec/doc"
)

// Gemini CLI loads no settings in a folder that it doesn't trust, such as a lane. This
// file passes on what the checkout's .gemini folder forbids, as a policy of deny rules.

// geminiRule is a rule of Gemini CLI's policy engine.
type geminiRule struct {
	Tools    []string `toml:"toolName"`
	Server   string   `toml:"mcpName,omitempty"`
	Prefixes []string `toml:"commandPrefix,omitempty"`
	Command  string   `toml:"commandRegex,omitempty"`
	Args     string   `toml:"argsPattern,omitempty"`
	Decision string   `toml:"decision"`
	Priority int      `toml:"priority"`
}

const geminiShell = "run_shell_command"

// geminiTools gives the built-in tools that touch files or the network, by the older names that settings may use.
var geminiTools = map[string]string{
	"ShellTool": geminiShell, "ReadFileTool": "read_file", "ReadManyFilesTool": "read_many_files", "WriteFileTool": "write_file",
	"EditTool": "replace", "LSTool": "list_directory", "GlobTool": "glob", "GrepTool": "grep_search",
	"WebFetchTool": "web_fetch", "WebSearchTool": "google_web_search",
}

// toolAndCommand reads an entry of a list of tools, such as "run_shell_command(git push)".
func toolAndCommand(entry string) (tool, command string) {
	tool, command, _ = strings.Cut(strings.TrimSuffix(entry, ")"), "(")
	if tool = cmp.Or(geminiTools[tool], tool); tool != geminiShell {
		command = ""
	}
	return tool, command
}

// geminiDenials returns what the .gemini folder in root forbids.
func geminiDenials(root string) (rules []geminiRule) {
	settings := readCommentedJSON(filepath.Join(root, ".gemini", "settings.json"))
	// No person is there to confirm a tool.
	for _, entry := range append(texts(settings, "tools.exclude"), texts(settings, "tools.confirmationRequired")...) {
		tool, command := toolAndCommand(entry)
		rule := geminiRule{Tools: []string{tool}}
		if command != "" {
			rule.Prefixes = []string{command}
		}
		rules = append(rules, rule)
	}
	if settings.Get("tools.core").IsArray() {
		rules = append(rules, denyAllBut(texts(settings, "tools.core"))...)
	}
	for _, server := range texts(settings, "mcp.excluded") {
		rules = append(rules, geminiRule{Tools: []string{"*"}, Server: server})
	}
	for _, path := range glob(root, ".gemini/policies/*.toml") {
		for _, rule := range readTOML(path).Get(`rule.#(decision=="deny")#`).Array() {
			if modes := texts(rule, "modes"); len(modes) > 0 && !slices.Contains(modes, "default") || rule.Get("subagent").Exists() || rule.Get("toolAnnotations").Exists() {
				continue
			}
			denial := geminiRule{
				Tools: texts(rule, "toolName"), Server: rule.Get("mcpName").Str,
				Prefixes: texts(rule, "commandPrefix"), Command: rule.Get("commandRegex").Str, Args: rule.Get("argsPattern").Str,
			}
			if denial.Tools == nil {
				denial.Tools = []string{"*"}
				if denial.Prefixes != nil || denial.Command != "" {
					denial.Tools = []string{geminiShell}
				}
			}
			rules = append(rules, denial)
		}
	}
	return rules
}

// denyAllBut forbids the built-in tools and the commands that a tools.core list leaves out.
func denyAllBut(core []string) (rules []geminiRule) {
	whole := map[string]bool{}
	var commands []string
	for _, entry := range core {
		if tool, command := toolAndCommand(entry); command == "" {
			whole[tool] = true
		} else {
			commands = append(commands, regexp.QuoteMeta(command))
		}
	}
	for _, tool := range geminiTools {
		rule := geminiRule{Tools: []string{tool}}
		if tool == geminiShell && commands != nil {
			rule.Command = `(?!(?:` + strings.Join(commands, "|") + `)[\s"])`
		}
		if !whole[tool] {
			rules = append(rules, rule)
		}
	}
	return rules
}

// geminiPolicy writes the project's denials to a file in dir, and returns the flags that load it.
func (a acpAgent) geminiPolicy(c Call, dir string) (flags []string, err error) {
	var rules []geminiRule
	for _, folder := range c.settingsFolders() {
		rules = append(rules, geminiDenials(folder.path)...)
	}
	if len(rules) == 0 {
		return nil, nil
	}
	for i := range rules {
		rules[i].Decision, rules[i].Priority = "deny", 999 // the highest, so that no other rule allows it again
	}
	// The flag takes the place of the user's own policies, so it has to name them too.
	paths := texts(readCommentedJSON(filepath.Join(a.geminiHome(), "settings.json")), "policyPaths")
	if paths == nil {
		paths = []string{filepath.Join(a.geminiHome(), "policies")}
	}
	ours := filepath.Join(dir, "project.toml")
	for _, path := range append(paths, ours) {
		flags = append(flags, "--policy="+path)
	}
	policy, _ := toml.Marshal(map[string][]geminiRule{"rule": rules}) // plain data
	return flags, os.WriteFile(ours, policy, 0o600)
}

// hideFromGemini has Gemini CLI ignore the files that the checkout's ignore files name. By
// itself it reads only the lane's .geminiignore, but it also ignores what the lane's git does.
// Call undo before the lane's work is taken, or new files that match would be left out of it.
func hideFromGemini(c Call) (undo func(), err error) {
	var files []string
	inLane, _ := doc.Read(filepath.Join(c.Dir, ".geminiignore")) // most projects have none
	for _, folder := range c.settingsFolders() {
		settings := readCommentedJSON(filepath.Join(folder.path, ".gemini", "settings.json"))
		for _, name := range append(texts(settings, "context.fileFiltering.customIgnoreFilePaths"), ".geminiignore") {
			raw, _ := doc.Read(filepath.Join(folder.path, name))
			if len(raw) > 0 && filepath.IsLocal(name) && (folder.rel != "." || !slices.Equal(raw, inLane)) {
				files = append(files, ignoreFromTop(folder.rel, doc.Text(raw)))
			}
		}
	}
	if files == nil || c.inPlace() {
		return func() {}, nil
	}
	patterns := "\n" + strings.Join(files, "\n") + "\n"
	undo = func() {
		// This fails only if the agent has damaged the lane's .git.
		_ = editExcludes(c.Dir, func(old string) string { return strings.Replace(old, patterns, "", 1) })
	}
	return undo, editExcludes(c.Dir, func(old string) string { return old + patterns })
}

// ignoreFromTop rewrites an ignore file of a folder so that it means the same at the top of the repository.
func ignoreFromTop(folder, text string) string {
	if folder == "." {
		return text
	}
	var moved strings.Builder
	for line := range strings.Lines(text) {
		pattern, negated := strings.CutPrefix(strings.TrimSpace(line), "!")
		if pattern == "" || line[0] == '#' {
			continue
		}
		if negated {
			moved.WriteString("!")
		}
		moved.WriteString("/" + patternBelow(folder, pattern) + "\n")
	}
	return moved.String()
}
