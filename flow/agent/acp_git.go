package agent

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The git commands that only read, and the options with which they still do.
var (
	readingCommands = strings.Fields("diff log show status blame ls-files ls-tree rev-parse rev-list merge-base shortlog")
	readingOptions  = strings.Fields(`-- --no-pager -p -s -n -U -w -M -L -r --patch --stat --shortstat --numstat --name-only --name-status --oneline
		--graph --reverse --short --porcelain --cached --staged --no-color --no-ext-diff --no-merges --first-parent --follow
		--format --pretty --unified --max-count --since --diff-filter --find-renames`)
)

// onlyReadsGit reports whether a shell line is made of git commands that read the
// repository, with options that are known to be harmless. It holds no redirection,
// variable or substitution.
func onlyReadsGit(line string) bool {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(parsed.Stmts) == 0 {
		return false
	}
	safe := true
	syntax.Walk(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			safe = safe && isReadingCommand(node.Args)
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			safe = false
		}
		return safe
	})
	return safe
}

func isReadingCommand(words []*syntax.Word) bool {
	var args []string
	for _, word := range words {
		var text strings.Builder
		_ = syntax.NewPrinter().Print(&text, word) // a builder takes any write
		if arg := strings.NewReplacer(`"`, "", "'", "").Replace(text.String()); arg != "--no-pager" {
			args = append(args, arg)
		}
	}
	if len(args) < 2 || args[0] != "git" || !slices.Contains(readingCommands, args[1]) {
		return false
	}
	return !slices.ContainsFunc(args[2:], func(arg string) bool {
		option, _, _ := strings.Cut(arg, "=")
		if option = strings.TrimRight(option, "0123456789"); strings.HasPrefix(arg, "-") {
			return option != "-" && !slices.Contains(readingOptions, option)
		}
		// Given a path outside the repository, git diff shows that file. The shell could expand the rest into anything.
		return strings.HasPrefix(arg, "/") || strings.HasPrefix(arg, "~") || slices.Contains(strings.Split(arg, "/"), "..") || strings.ContainsAny(arg, `\$*?[{`)
	})
}
