package interview

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"flowgate/spec/plan"
	"flowgate/spec/words"
)

// Command reports whether an answer looks like a shell command, and returns it
// without its backticks or prompt. It only decides whether to offer to run it:
// the user still confirms.
func Command(answer string) (string, bool) {
	command, marked := unquote(answer)
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) == 0 {
		return "", false
	}
	call := firstCall(file)
	if len(call) == 0 || slices.Contains([]string{"n/a", "none", "no", "unknown"}, strings.ToLower(command)) {
		return "", false
	}
	program := call[0]
	if strings.ContainsFunc(program, words.IsHan) && !strings.Contains(program, "/") {
		return "", false
	}
	if marked {
		return command, true
	}
	if isProse(call) || strings.Contains(command, "`") {
		return "", false
	}
	hasFlag := len(call) > 1 && len(call[1]) > 1 && call[1][0] == '-'
	hasSubFlag := len(call) > 2 && strings.HasPrefix(call[2], "--")
	isPath := strings.Contains(program, "/") && !strings.Contains(program, "://")
	isRecipe := len(call) == 2 && (program == "just" || program == "task") // longer, they are English
	if isPath || isRecipe || hasFlag || hasSubFlag || plan.IsTool(program) {
		return command, true
	}
	return "", false
}

// unquote strips a fence, a code span or a prompt sign, any of which marks the answer as code.
func unquote(answer string) (command string, marked bool) {
	command = strings.TrimSpace(strings.ReplaceAll(answer, "\r\n", "\n"))
	inner := strings.Trim(command, "`")
	if strings.HasPrefix(command, "`") && strings.HasSuffix(command, "`") && !strings.Contains(inner, "`") {
		if _, body, ok := strings.Cut(inner, "\n"); ok && strings.HasPrefix(command, "```") {
			inner = body
		}
		command, marked = strings.TrimSpace(inner), true
	}
	command, prompted := strings.CutPrefix(command, "$ ")
	return command, marked || prompted
}

// firstCall returns the words of the first simple command; one with quotes or
// expansions in it is empty.
func firstCall(file *syntax.File) []string {
	var call []string
	syntax.Walk(file, func(node syntax.Node) bool {
		if expr, ok := node.(*syntax.CallExpr); ok && call == nil {
			for _, word := range expr.Args {
				call = append(call, word.Lit())
			}
		}
		return call == nil
	})
	return call
}

// isProse spots a sentence that starts with a program's name: "go to the login page".
func isProse(call []string) bool {
	return plan.IsSentence(call) || slices.ContainsFunc(call[1:], func(word string) bool {
		return strings.ContainsFunc(word, words.IsHan) && !strings.ContainsFunc(word, func(r rune) bool { return r <= unicode.MaxASCII })
	})
}
