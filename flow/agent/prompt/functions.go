package prompt

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"text/template"

	"flowgate/spec/card/excerpt"
)

// functions are what a template may call. docs/prompts.md lists them for users.
func functions() template.FuncMap {
	return template.FuncMap{
		"quote": excerpt.Block,
		"code":  excerpt.Span,
		"head":  excerpt.Head,
		"ends":  excerpt.Ends,
		"diff":  excerpt.Diff,
		"all":   func(list any) string { return excerpt.Block(strings.Join(items(list), "\n")) },
		"first": func(limit int, rest string, list any) string { return excerpt.First(limit, rest, items(list)) },
		"last":  func(limit int, rest string, list any) string { return excerpt.Last(limit, rest, items(list)) },
		"see":   see,
		"inc":   func(i int) int { return i + 1 },
	}
}

// items takes a slice of any element, as a template can't call a generic function.
func items(list any) []string {
	var texts []string
	for _, item := range reflect.ValueOf(list).Seq2() {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}

// see says where the rest of something cut can be read, if anywhere.
func see(place string) string {
	if place == "" {
		return ""
	}
	return "see " + excerpt.Span(place)
}

// join leaves out the parts that are empty.
func join(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
