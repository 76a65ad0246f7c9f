package agent

import (
	"path/filepath"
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

// fileReaders gives the programs that only read files, and the options with which they still do.
var fileReaders = map[string]string{"cat": "n", "ls": "laR1", "head": "n0123456789", "tail": "n0123456789", "grep": "rnilwEFABC0123456789"}

// onlyReads reports whether a shell line is made of commands that read files in dirs,
// or the repository if git is allowed, with options that are known to be harmless. It
// holds no redirection, variable or substitution.
func onlyReads(line string, git bool, dirs []string) bool {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil || len(parsed.Stmts) == 0 {
		return false
	}
	safe := true
	syntax.Walk(parsed, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			safe = safe && (git && readsGit(node.Args) || readsFiles(node.Args, dirs))
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Word, *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
		default:
			safe = false
		}
		return safe
	})
	return safe
}

// readsFiles reports whether a command only reads its input, or files in dirs that it names by absolute paths.
func readsFiles(words []*syntax.Word, dirs []string) bool {
	var args []string
	for _, word := range words {
		arg, ok := literal(word)
		if !ok {
			return false
		}
		args = append(args, arg)
	}
	if len(args) == 0 || fileReaders[args[0]] == "" {
		return false
	}
	wantsPattern, wantsPath, wantsCount := args[0] == "grep", args[0] == "ls", false
	named := false
	for _, arg := range args[1:] {
		letters, isOption := strings.CutPrefix(arg, "-")
		switch {
		case wantsCount:
			if wantsCount = false; strings.Trim(arg, "+0123456789") != "" {
				return false
			}
		case isOption:
			if letters == "" || strings.Trim(letters, fileReaders[args[0]]) != "" {
				return false
			}
			wantsPath = wantsPath || strings.Contains(letters, "r") // with no path, it would search the lane, ignored files included
			wantsCount = strings.ContainsAny(letters[len(letters)-1:], "ABC") || letters == "n" && (args[0] == "head" || args[0] == "tail")
		case wantsPattern:
			wantsPattern = false
		case filepath.IsAbs(arg) && !strings.Contains(arg, "/..") && slices.ContainsFunc(dirs, func(dir string) bool { return within(dir, arg) }):
			named = true
		default:
			return false
		}
	}
	return named || !wantsPath
}

// literal returns a word that the shell passes on as it is written.
func literal(word *syntax.Word) (text string, ok bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	case *syntax.DblQuoted:
		text = (&syntax.Word{Parts: part.Parts}).Lit()
		return text, text != "" && !part.Dollar && !strings.Contains(text, `\`)
	}
	text = word.Lit()
	return text, text != "" && !strings.ContainsAny(text, `\$*?[{~`)
}

func readsGit(words []*syntax.Word) bool {
	var args []string
	for _, word := range words {
		var text strings.Builder
		_ = syntax.NewPrinter().Print(&text, word) // writing to a strings.Builder cannot fail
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
