package interview

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

// programs start a command even when only plain words follow, as in "make test".
const programs = "go make npm npx pnpm yarn bun bunx deno node tsx tsc jest vitest mocha playwright " +
	"python python3 pytest tox nox uv uvx poetry pipenv hatch ruff mypy cargo rustc mvn gradle sbt java " +
	"dotnet swift xcodebuild flutter dart ruby bundle rake rails rspec php composer phpunit mix elixir " +
	"zig cmake ctest ninja bazel cabal stack docker podman kubectl terraform curl git sh bash zsh cd env grep"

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
	if strings.ContainsFunc(program, isHan) && !strings.Contains(program, "/") {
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
	if isPath || isRecipe || hasFlag || hasSubFlag || slices.Contains(strings.Fields(programs), program) {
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
	const giveaways = "the a an to and then it is but or when with fails sure into"
	for _, word := range call[1:] {
		if strings.HasPrefix(word, "-") {
			return false
		}
		chinese := strings.ContainsFunc(word, isHan) && !strings.ContainsFunc(word, func(r rune) bool { return r <= unicode.MaxASCII })
		if chinese || slices.Contains(strings.Fields(giveaways), word) {
			return true
		}
	}
	return false
}
