package interview

import (
	"strings"
	"unicode"

	"flowgate/spec/words"

	"golang.org/x/text/unicode/norm"
)

// splitWords splits text into lower-case words. A run of Chinese is one word, apart
// from any Latin letters that touch it.
func splitWords(text string) []string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range strings.ToLower(norm.NFKC.String(text)) {
		if !inWord(r) || unicode.IsMark(r) && previous == ' ' {
			r = ' '
		}
		if words.IsHan(r) != words.IsHan(previous) && !unicode.IsMark(r) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(r)
		previous = r
	}
	return strings.Fields(spaced.String())
}

// inWord leaves out the letters and marks that draw nothing.
func inWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mn, unicode.Mc) &&
		!unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// inChinese reports whether text is written in Chinese. Such text is full of
// English names, so a character weighs as much as a word.
func inChinese(text string) bool {
	han, other := 0, 0
	for _, word := range splitWords(text) {
		if runes := []rune(word); words.IsHan(runes[0]) {
			han += len(runes)
		} else {
			other++
		}
	}
	return han > 0 && han >= other && !strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Hiragana, r) })
}

// sentence is text as its words, with a space on both sides of each.
type sentence string

func sentenceOf(text string) sentence {
	return sentence(" " + strings.Join(splitWords(text), " ") + " ")
}

// index finds whole words, or Chinese anywhere, since it has no spaces. It is -1 for none.
func (s sentence) index(phrase string) int {
	if !strings.ContainsFunc(phrase, words.IsHan) {
		phrase = " " + phrase + " "
	}
	return strings.Index(string(s), phrase)
}

// isFiller reports whether a word says nothing about its sentence's subject.
func isFiller(word string) bool {
	const filler = " a an the to for with and or in on by is are be that this of it its as at from into so" +
		" i we you our my your me us please want need would like should can could do does did let lets s t d" +
		" don doesn isn what which when where how there any have has will "
	return strings.Contains(filler, " "+word+" ")
}
