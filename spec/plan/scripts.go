package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Scripts returns the repository's files that the command runs, or that define
// it, such as a Makefile. Whoever changes one of them changes the check.
func (c Check) Scripts() []string {
	whole, _ := parseStep(c.Command)
	var files []string
	var visit func(node syntax.Node, dir string)
	visit = func(root syntax.Node, dir string) {
		syntax.Walk(root, func(node syntax.Node) bool {
			if sub, ok := node.(*syntax.Subshell); ok && node != root {
				visit(sub, dir)
				return false
			}
			args := arguments(node)
			if len(args) == 2 && args[0] == "cd" && !path.IsAbs(args[1]) {
				dir = path.Join(dir, args[1])
			}
			if file := scriptOf(args); file != "" && !path.IsAbs(file) {
				files = append(files, path.Join(dir, file))
			}
			return true
		})
	}
	visit(&syntax.File{Stmts: whole.stmts}, ".")
	return cleanPaths(files)
}

func scriptOf(args []string) string {
	if len(args) == 0 {
		return ""
	}
	after := func(flags ...string) string {
		if i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(flags, arg) }); i >= 0 && i+1 < len(args) {
			return args[i+1]
		}
		return ""
	}
	switch args[0] {
	case "make":
		return path.Join(after("-C"), cmp.Or(after("-f"), "Makefile"))
	case "just":
		return "justfile"
	case "npm", "pnpm", "yarn", "bun":
		return path.Join(after("--prefix", "-C", "--cwd", "--dir"), "package.json")
	case "env", "time", "timeout", "uv", "poetry":
		rest := args[1:]
		for len(rest) > 0 && (rest[0] == "run" || strings.Contains(rest[0], "=") || strings.IndexAny(rest[0], "-0123456789") == 0) {
			rest = rest[1:]
		}
		return scriptOf(rest)
	case "sh", "bash", "zsh", "source", ".", "python", "python3", "node", "ruby", "perl":
		for _, arg := range args[1:] {
			// These flags run no file, or only inspect the one that is being built.
			if slices.Contains([]string{"-c", "-m", "-n", "-", "--check"}, arg) {
				return ""
			}
			if !strings.HasPrefix(arg, "-") {
				return arg
			}
		}
	}
	if strings.Contains(args[0], "/") {
		return args[0]
	}
	return ""
}
