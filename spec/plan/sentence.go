package plan

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"flowgate/spec/doc"
)

// The shell parses most sentences, so words have to tell the two apart. A command
// that is taken for a sentence costs a judge's call. A sentence that is taken for
// a command fails good work, or does harm. So an unclear case counts as a sentence.
var (
	tools = strings.Fields("go make npm npx pnpm yarn bun bunx deno node tsx tsc jest vitest mocha playwright eslint " +
		"python python3 pytest tox nox uv uvx poetry pipenv hatch ruff mypy ty cargo rustc mvn gradle sbt java golangci-lint " +
		"dotnet swift xcodebuild flutter dart ruby bundle rake rails rspec php composer phpunit mix elixir " +
		"zig cmake ctest ninja bazel cabal stack docker podman kubectl terraform curl git sh bash zsh cd env grep")
	// textTools take any word as an argument.
	textTools    = strings.Fields("echo printf grep egrep rg test [ jq")
	fileTools    = strings.Fields("ls cat head tail wc diff cmp")
	resultWords  = strings.Fields("passes pass passed passing succeeds works fails returns shows prints outputs exits exists compiles contains completes starts runs loads renders responds looks should must")
	joiningWords = strings.Fields("the an is are was be has have and or but then that it its with without when to into on of for from in if no not sure")
	plainWord    = doc.Pattern(`^\pL+[,.]?$`)
	thirdPerson  = doc.Pattern(`[^su]s$`)
)

// IsTool reports whether a word is the name of a common build or test program.
func IsTool(word string) bool { return slices.Contains(tools, word) }

// IsSentence reports whether the words of a simple command read as a sentence, as
// "rm works on empty dirs" does. A word with quotes or expansions in it is "".
func IsSentence(words []string) bool {
	allPlain := !slices.ContainsFunc(words, func(word string) bool { return !plainWord().MatchString(word) })
	if len(words) < 2 || slices.Contains(textTools, words[0]) && (!allPlain || len(words) < 4 || words[0] == "echo") {
		return false
	}
	for i, word := range words[1:] {
		if word == "--" {
			break
		}
		if strings.HasPrefix(words[i], "-") {
			continue // an option's value
		}
		joins := slices.Contains(joiningWords, word) || word == "a" && allPlain && i+2 < len(words)
		if slices.Contains(resultWords, word) || joins && !strings.Contains(words[0], "/") {
			return true
		}
	}
	return allPlain && !IsTool(words[0]) && (len(words) > 4 || len(words) > 2 && thirdPerson().MatchString(words[1]))
}

// parseBareCheck reads a check from a place where commands go without backticks.
func parseBareCheck(text string) Check {
	text = strings.TrimSpace(text)
	s, bare := parseStep(text)
	s.walk(func(node syntax.Node) {
		if args := arguments(node); len(args) > 0 && !isBareCommand(args) {
			bare = false
		}
	})
	if bare && !strings.Contains(text, "`") {
		if check := ParseCheck(codeBlock(text)); check.Command != "" {
			return check
		}
	}
	return ParseCheck(text)
}

// isBareCommand is strict, because nothing marks the text as code. It takes a known
// program with one subcommand, and then only options, their values and paths.
func isBareCommand(args []string) bool {
	if !IsTool(args[0]) && args[0] != "just" && !slices.Contains(textTools, args[0]) && !slices.Contains(fileTools, args[0]) && !strings.HasPrefix(args[0], "./") {
		return false
	}
	subcommand := true // one may still come
	for i, arg := range args[1:] {
		switch {
		case slices.Contains(resultWords, arg) || slices.Contains(joiningWords, arg) || strings.HasSuffix(arg, ",") || slices.Contains([]string{"-", "—", "–", "→"}, arg):
			return false
		case subcommand && (IsTool(arg) || arg == "run" || arg == "exec"), strings.HasPrefix(args[i], "-") && !strings.Contains(args[i], "="):
		case plainWord().MatchString(arg) && (!subcommand || strings.HasSuffix(arg, ".")):
			return false
		default:
			subcommand = false
		}
	}
	return true
}
