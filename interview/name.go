package interview

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"flowgate/spec/words"
)

const (
	nameWords    = 4
	nameBytes    = 40 // thirteen Chinese characters
	maxNameBytes = 100
)

// Name makes a short name for a goal's spec and branch from its first significant
// words. It always passes ValidName, and one goal always gives the same name.
func Name(goal string) string {
	const opening = 2048
	name := ""
	significant := slices.DeleteFunc(splitWords(goal[:min(len(goal), opening)]), isFiller)
	for i, word := range significant[:min(len(significant), nameWords)] {
		if i > 0 {
			word = "-" + word
		}
		if len(name)+len(word) > nameBytes {
			// Half an English word reads badly; Chinese can end anywhere.
			if i == 0 || strings.ContainsFunc(word, words.IsHan) {
				name += strings.ToValidUTF8(word[:nameBytes-len(name)], "")
			}
			break
		}
		name += word
	}
	if name = strings.TrimSuffix(name, "-"); ValidName(name) != nil {
		sum := sha256.Sum256([]byte(goal))
		return fmt.Sprintf("spec-%x", sum[:3])
	}
	return name
}

// ValidName says why a name can't be a spec's folder and part of its branch.
func ValidName(name string) error {
	first, _ := utf8.DecodeRuneInString(name)
	switch {
	case name == "":
		return errors.New("a spec needs a name, such as oauth-login")
	case len(name) > maxNameBytes:
		return fmt.Errorf("the name is %d bytes long: shorten it to %d at most", len(name), maxNameBytes)
	case strings.ContainsFunc(name, func(r rune) bool { return !inWord(r) && !strings.ContainsRune("-_.", r) }):
		return fmt.Errorf("%q can't be a name: use only letters, digits, hyphens, underscores and dots", name)
	case !unicode.In(first, unicode.Letter, unicode.Digit):
		return fmt.Errorf("%q can't be a name: start it with a letter or a digit", name)
	case strings.Contains(name, "..") || strings.HasSuffix(name, ".") || strings.HasSuffix(name, ".lock"):
		return fmt.Errorf(`%q can't be a branch's name: git allows no "..", and no "." or ".lock" at the end`, name)
	}
	return nil
}
