package plan

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"flowgate/spec/doc"
)

// maxCommand bounds the shell parser's recursion. Linux would refuse a much
// longer script as one argument anyway.
const maxCommand = 64 << 10

// step is a code span, or a line of a fence, as the shell reads it.
type step struct {
	source     string
	stmts      []*syntax.Stmt
	offset     int  // of source in the script that stmts count their positions from
	inSubshell bool // it runs in a subshell
}

func parseStep(source string) (step, bool) {
	if len(source) > maxCommand {
		return step{}, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil || len(file.Stmts) == 0 {
		return step{}, false
	}
	return step{source: source, stmts: file.Stmts}, true
}

// byLine splits a script where a statement starts a line. One that handles exit
// statuses itself stays whole.
func (s step) byLine() []step {
	if strings.Contains(s.source, "$?") {
		return []step{s}
	}
	var steps []step
	first, from := 0, 0
	for i := 1; i < len(s.stmts); i++ {
		if next := s.stmts[i].Pos(); next.Line() > s.stmts[i-1].End().Line() {
			steps = append(steps, step{source: strings.TrimSpace(s.source[from:next.Offset()]), stmts: s.stmts[first:i], offset: from})
			first, from = i, int(next.Offset())
		}
	}
	return append(steps, step{source: s.source[from:], stmts: s.stmts[first:], offset: from})
}

func (s step) walk(visit func(syntax.Node)) {
	for _, stmt := range s.stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool { visit(node); return true })
	}
}

// arguments returns a simple command's words, with "" for one that is not literal.
func arguments(node syntax.Node) []string {
	call, ok := node.(*syntax.CallExpr)
	if !ok {
		return nil
	}
	args := make([]string, len(call.Args))
	for i, word := range call.Args {
		args[i] = word.Lit()
	}
	return args
}

func runs(node syntax.Node, programs ...string) bool {
	args := arguments(node)
	return len(args) > 0 && slices.Contains(programs, args[0])
}

var (
	placeholderWord = doc.Pattern(`^(?:\.\.\.|…|\[[a-zA-Z][\w-]+\])$|\bpath/to/|(?:^|[^@^])\{[a-zA-Z][\w-]*\}`)
	angleWord       = doc.Pattern(`^<[a-zA-Z](?:[\w |/-]*\w)?>`)
	notAProgram     = doc.Pattern(`^(?:\$|[A-Z][A-Za-z]*|-.*|\d+|[^\x00-\x7f].*|[\w-]+:.*|.*[/*]|\.\w+|[\w.-]+\.(?:sh|py|js))$|\.(?:md|txt|json|ya?ml|toml|go|tsx?|jsx|rs|c|h|cs|java|html|css|sql|lock|mod|xml|csv|log)$`)
	// readsAsProse is a sentence, or a lone name from the code, that the shell would parse.
	readsAsProse = doc.Pattern(`^(?:(?:none|manual(?:ly)?|tbd|todo|all|no|the|it|should|ensure|confirm)(?: |$)|(?:open|run|check|verify|see|visit|click) (?:the|that) |[a-z]+(?:[A-Z][a-z]+)+$)`)
)

// notACommand says why code that parses still must not reach a shell.
func (s step) notACommand() (why string) {
	const hasPlaceholder = "its Verify has a placeholder"
	s.walk(func(node syntax.Node) {
		if redirect, ok := node.(*syntax.Redirect); ok && redirect.Op == syntax.RdrIn && redirect.Word.Lit() != "" {
			if angleWord().MatchString(s.source[min(len(s.source), int(redirect.OpPos.Offset())-s.offset):]) {
				why = hasPlaceholder
			}
		}
		args := arguments(node)
		switch {
		case slices.ContainsFunc(args, placeholderWord().MatchString):
			why = hasPlaceholder
		case len(args) > 0 && args[0] != "Rscript" && notAProgram().MatchString(args[0]):
			why = notShell
		case IsSentence(args):
			why = hasProse
		}
	})
	if readsAsProse().MatchString(s.source) {
		return hasProse
	}
	if word := strings.TrimSpace(s.source); !strings.ContainsAny(word, " =") && strings.ContainsAny(word, "./") && !strings.HasPrefix(word, "./") {
		return "its Verify names a file, not a command"
	}
	return why
}

// exits reports whether a statement can end the script with a failure.
func exits(stmt *syntax.Stmt) (found bool) {
	step{stmts: []*syntax.Stmt{stmt}}.walk(func(node syntax.Node) {
		found = found || runs(node, "exit", "false") && !slices.Equal(arguments(node), []string{"exit", "0"})
	})
	return found
}

// cannotFail reports whether statements end well whatever state the work is in.
func cannotFail(stmts []*syntax.Stmt) bool {
	if len(stmts) == 0 {
		return true
	}
	last := stmts[len(stmts)-1]
	if last.Negated || slices.ContainsFunc(stmts[:len(stmts)-1], exits) {
		return false
	}
	switch cmd := last.Cmd.(type) {
	case *syntax.Block:
		return cannotFail(cmd.Stmts)
	case *syntax.Subshell:
		return cannotFail(cmd.Stmts)
	case *syntax.DeclClause, *syntax.FuncDecl:
		return true
	case *syntax.BinaryCmd:
		return cannotFail([]*syntax.Stmt{cmd.Y}) && (cmd.Op == syntax.OrStmt || cannotFail([]*syntax.Stmt{cmd.X}))
	case *syntax.CallExpr:
		return onlyPrints(arguments(cmd))
	}
	return false
}

func onlyPrints(args []string) bool {
	if len(args) == 0 {
		return true
	}
	switch args[0] {
	case "true", ":", "echo", "printf", "cd", "pwd", "sleep", "set", "trap", "date", "find", "gofmt", "cat", "head", "tail", "wc":
		return true
	case "exit":
		return slices.Contains(args, "0")
	case "git":
		decides := slices.Contains(args, "--exit-code") || slices.Contains(args, "--quiet") || slices.Contains(args, "--check")
		return len(args) > 1 && slices.Contains([]string{"status", "log", "diff", "branch"}, args[1]) && !decides
	}
	return false
}
