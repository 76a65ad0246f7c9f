package plan

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"flowgate/spec/doc"

	"mvdan.cc/sh/v3/syntax"
)

// shellOptions are the options in force as a script is read from top to bottom.
// Its methods name what lets a statement succeed after a part of it has failed,
// or return "". They look only at what decides the exit status, so not into "$(…)".
type shellOptions struct{ pipefail, errexit bool }

// set takes the options of "set" or of a shell's own command line.
func (o *shellOptions) set(args []string) {
	for i, arg := range args {
		switch {
		case i > 0 && arg == "pipefail":
			o.pipefail = strings.HasPrefix(args[i-1], "-")
		case i > 0 && arg == "errexit":
			o.errexit = strings.HasPrefix(args[i-1], "-")
		case strings.IndexAny(arg, "-+") == 0 && !strings.HasPrefix(arg, "--") && strings.Contains(arg, "e"):
			o.errexit = arg[0] == '-'
		}
	}
}

func (o *shellOptions) hiddenInList(stmts []*syntax.Stmt) string {
	for i, stmt := range stmts {
		if found := o.hiddenIn(stmt); found != "" {
			return found
		}
		if i == len(stmts)-1 || cannotFail(stmts[i:i+1]) || exits(stmt) || o.errexit && stopsErrexit(stmt) {
			continue
		}
		// "cmd; status=$?; clean up; exit $status" keeps the failure.
		if last := stmts[len(stmts)-1]; readsStatus(stmts[i+1]) && (runs(last.Cmd, "exit") && exits(last) || decides(last)) {
			return ""
		}
		return "`;`"
	}
	return ""
}

// stopsErrexit reports whether "set -e" ends the script when the statement
// fails. It doesn't for a failure under "!" or on the left of "&&".
func stopsErrexit(stmt *syntax.Stmt) bool {
	pair, ok := stmt.Cmd.(*syntax.BinaryCmd)
	return !stmt.Negated && (!ok || pair.Op != syntax.AndStmt)
}

// readsStatus reports whether a statement uses "$?" for more than showing it.
func readsStatus(stmt *syntax.Stmt) (found bool) {
	step{stmts: []*syntax.Stmt{stmt}}.walk(func(node syntax.Node) {
		param, ok := node.(*syntax.ParamExp)
		found = found || ok && param.Param != nil && param.Param.Value == "?"
	})
	return found && !runs(stmt.Cmd, "echo", "printf")
}

func (o *shellOptions) hiddenIn(stmt *syntax.Stmt) string {
	const neverExits = "a loop or condition that never exits"
	if stmt == nil {
		return ""
	}
	if stmt.Background {
		return "`&`"
	}
	var inner [][]*syntax.Stmt
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return o.hiddenInCall(stmt, cmd)
	case *syntax.BinaryCmd:
		return o.hiddenInPair(cmd)
	case *syntax.Block:
		return o.hiddenInList(cmd.Stmts)
	case *syntax.Subshell:
		own := *o
		return own.hiddenInList(cmd.Stmts)
	case *syntax.TimeClause:
		return o.hiddenIn(cmd.Stmt)
	case *syntax.FuncDecl:
		return o.hiddenIn(cmd.Body)
	case *syntax.TestClause, *syntax.ArithmCmd, *syntax.DeclClause, *syntax.LetClause, nil:
		return ""
	case *syntax.ForClause:
		inner = append(inner, cmd.Do)
	case *syntax.WhileClause:
		inner = append(inner, cmd.Do)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			inner = append(inner, cmd.Cond, cmd.Then)
		}
	case *syntax.CaseClause:
		for _, branch := range cmd.Items {
			inner = append(inner, branch.Stmts)
		}
	}
	if !exits(stmt) {
		return neverExits
	}
	for _, stmts := range inner {
		if found := o.hiddenInList(stmts); found != "" {
			return found
		}
	}
	return ""
}

func (o *shellOptions) hiddenInPair(pair *syntax.BinaryCmd) string {
	last := "…"
	if args := arguments(pair.Y.Cmd); len(args) > 0 && args[0] != "" {
		last = args[0]
	}
	switch pair.Op {
	case syntax.AndStmt:
	case syntax.OrStmt:
		// Two conditions may be alternatives. After any other command, only a failure may follow.
		if !alwaysFails(pair.Y) && (!decides(pair.X) || cannotFail([]*syntax.Stmt{pair.Y})) {
			return "`|| " + last + "`"
		}
	default:
		// A test run prints "ok" for some tests while others fail.
		searchesTests := slices.Contains(searchTools, last) && runsTests(pair.X)
		if o.pipefail {
			break
		}
		if !decides(pair.Y) || searchesTests {
			return "`| " + last + "`"
		}
		return ""
	}
	return cmp.Or(o.hiddenIn(pair.X), o.hiddenIn(pair.Y))
}

var (
	searchTools = []string{"grep", "egrep", "fgrep", "rg"}
	// testWord matches a runner, a subcommand or a script such as pytest, test:unit and run_tests.sh.
	testWord = doc.Pattern(`(?i)test|jest|mocha|rspec`)
)

// runsTests reports whether any command of a statement may be a test run. A wrong yes costs one call of the evaluator.
func runsTests(stmt *syntax.Stmt) (found bool) {
	step{stmts: []*syntax.Stmt{stmt}}.walk(func(node syntax.Node) {
		readsFiles := runs(node, searchTools...) || runs(node, fileTools...)
		found = found || !readsFiles && slices.ContainsFunc(arguments(node), testWord().MatchString)
	})
	return found
}

// hiddenInCall reads the script that a command hands to another shell, also
// behind a wrapper such as "timeout 5" or "docker exec web".
func (o *shellOptions) hiddenInCall(stmt *syntax.Stmt, call *syntax.CallExpr) string {
	args := arguments(call)
	switch {
	case runs(call, "set"):
		o.set(args[1:])
		return ""
	case runs(call, "trap") && len(args) > 1 && strings.Contains(quoted(call.Args[1]), "exit"):
		return "`trap`"
	case runs(call, "eval"):
		return "`eval`"
	}
	shell := slices.IndexFunc(args, func(arg string) bool {
		return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ksh"}, path.Base(arg))
	})
	if shell < 0 {
		return ""
	}
	at := shell + 1
	for at < len(args) && (strings.IndexAny(args[at], "-+") == 0 || strings.HasSuffix(args[at-1], "o") && at > shell+1) {
		at++
	}
	flags := args[shell+1 : at]
	var script *syntax.Word
	if at < len(args) && slices.ContainsFunc(flags, func(flag string) bool { return !strings.HasPrefix(flag, "--") && strings.Contains(flag, "c") }) {
		script = call.Args[at]
	} else if i := slices.IndexFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Hdoc != nil || r.Op == syntax.WordHdoc }); i >= 0 && at == len(args) {
		script = cmp.Or(stmt.Redirs[i].Hdoc, stmt.Redirs[i].Word)
	} else {
		return ""
	}
	inner, ok := parseStep(quoted(script))
	var own shellOptions
	own.set(flags)
	found := own.hiddenInList(inner.stmts)
	if found == "" && (!ok || cannotFail(inner.stmts)) {
		return "`" + args[shell] + " -c`"
	}
	return found
}

// quoted returns a word's text without its quotes. Expansions stay as written.
func quoted(word *syntax.Word) string {
	var b strings.Builder
	var write func(parts []syntax.WordPart, unescape *strings.Replacer)
	write = func(parts []syntax.WordPart, unescape *strings.Replacer) {
		for _, part := range parts {
			switch part := part.(type) {
			case *syntax.Lit:
				b.WriteString(unescape.Replace(part.Value))
			case *syntax.SglQuoted:
				b.WriteString(part.Value)
			case *syntax.DblQuoted:
				write(part.Parts, strings.NewReplacer(`\"`, `"`, `\$`, "$", `\\`, `\`))
			default:
				_ = syntax.NewPrinter().Print(&b, part) // a Builder takes any write
			}
		}
	}
	write(word.Parts, strings.NewReplacer(`\`, ""))
	return b.String()
}

// decides lists the commands whose exit status is known to be a verdict on their input.
func decides(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.TestClause:
		return true
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.AndStmt && runs(cmd.Y.Cmd, "echo") {
			return decides(cmd.X)
		}
		return decides(cmd.Y) && (cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll || decides(cmd.X))
	}
	args := arguments(stmt.Cmd)
	has := func(letters string, long ...string) bool {
		return slices.ContainsFunc(args[1:], func(arg string) bool {
			return slices.Contains(long, arg) || strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--") && strings.ContainsAny(arg, letters)
		})
	}
	switch {
	case runs(stmt.Cmd, searchTools...):
		// With these options it filters or counts, and someone has to read the result.
		return !has("vcL", "--invert-match", "--count")
	case runs(stmt.Cmd, "xargs"):
		return len(args) > 1 && args[1] == "test"
	case runs(stmt.Cmd, "jq", "yq"):
		return has("e", "--exit-status")
	}
	return runs(stmt.Cmd, "test", "[", "diff", "cmp")
}

// alwaysFails reports whether a statement ends in "false", or in an exit that is not 0.
func alwaysFails(stmt *syntax.Stmt) bool {
	var inner []*syntax.Stmt
	switch cmd := stmt.Cmd.(type) {
	case *syntax.Block:
		inner = cmd.Stmts
	case *syntax.Subshell:
		inner = cmd.Stmts
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.AndStmt && alwaysFails(cmd.Y)
	default:
		return runs(cmd, "exit", "false") && exits(stmt) && !stmt.Negated
	}
	if len(inner) == 0 {
		return false
	}
	// After another command, "exit" and "exit $?" pass on that command's status.
	last := inner[len(inner)-1]
	return alwaysFails(last) && (len(inner) == 1 || !readsStatus(last) && !slices.Equal(arguments(last.Cmd), []string{"exit"}))
}
