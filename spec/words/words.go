// Package words splits English and Chinese text into the tokens that keyword matches compare.
package words

import (
	"slices"
	"strings"
	"unicode"
)

var stopWords = setOf("a an the to for with and or in on by is be that this of it should used when asks needs about")

// commonWords occur in any task, whatever it is about.
var commonWords = setOf("add all also any are as at before after but can do does don done each file from has have if " +
	"into its make must new no not only run so than then them there they use using was were what which will you your " +
	"使用 添加 文件 一个 需要 可以 没有 不要 进行 实现")

func setOf(list string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

// Tokens returns text's distinct lower-case words in order, without stop words
// and single letters. Chinese has no spaces, so it gives each pair of
// neighbouring characters.
func Tokens(text string) []string {
	var tokens []string
	keep := func(token string) {
		if len(token) > 1 && !stopWords[token] {
			tokens = append(tokens, token)
		}
	}
	text = strings.ToLower(text)
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return IsHan(r) || !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		keep(word)
	}
	for run := range strings.FieldsFuncSeq(text, func(r rune) bool { return !IsHan(r) }) {
		characters := []rune(run)
		for i := range len(characters) - 1 {
			keep(string(characters[i : i+2]))
		}
	}
	return distinct(tokens)
}

// Subjects returns the tokens that say what text is about: it also drops
// numbers and the words of any task, and makes plurals singular.
func Subjects(text string) []string {
	var subjects []string
	for _, token := range Tokens(text) {
		if word := singular(token); !commonWords[token] && !commonWords[word] && strings.ContainsFunc(word, unicode.IsLetter) {
			subjects = append(subjects, word)
		}
	}
	return distinct(subjects)
}

func singular(word string) string {
	switch {
	case len(word) < 4 || strings.HasSuffix(word, "ss"):
		return word
	case strings.HasSuffix(word, "ies"):
		return strings.TrimSuffix(word, "ies") + "y"
	}
	return strings.TrimSuffix(word, "s")
}

// Shared returns the tokens of a that b has too.
func Shared(a, b []string) []string {
	inB := make(map[string]bool, len(b))
	for _, token := range b {
		inB[token] = true
	}
	return slices.DeleteFunc(slices.Clone(a), func(token string) bool { return !inB[token] })
}

func distinct(tokens []string) []string {
	seen := make(map[string]bool, len(tokens))
	return slices.DeleteFunc(tokens, func(token string) bool {
		repeat := seen[token]
		seen[token] = true
		return repeat
	})
}

// IsHan reports whether a rune is a Chinese character.
func IsHan(r rune) bool { return unicode.Is(unicode.Han, r) }
