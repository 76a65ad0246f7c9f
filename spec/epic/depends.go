package epic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"flowgate/spec/doc"
)

var (
	parenthesised = doc.Pattern(`[(（][^)）]*[)）]`)
	separators    = doc.Pattern(`[,，、;；\n]`)
	numbered      = doc.Pattern(`(?i)^(?:specs?\s*|#)?(\d{1,5})(?:\s*(?:-|–|to)\s*(\d{1,5}))?(?:$|[\s.:：])`)
	saysNone      = doc.Pattern(`^(?:|none(?:-.*)?|nothing|no-dependencies|n-a|无|没有)$`)
)

// linker turns what a spec says that it depends on into names.
type linker struct {
	specs []Spec
	names map[string]bool
}

// link sets each spec's dependencies from the text of its field.
func (e *Epic) link(fields []string) {
	l := linker{e.Specs, map[string]bool{}}
	for _, s := range e.Specs {
		l.names[s.Name] = true
	}
	for i, text := range fields {
		for _, part := range separators().Split(parenthesised().ReplaceAllString(text, ""), -1) {
			l.add(&e.Specs[i], part)
		}
	}
}

// add takes a name, a number or a range of numbers, or several joined by "and".
func (l linker) add(s *Spec, part string) {
	part = strings.TrimPrefix(strings.Trim(part, " \t-*"), "and ")
	name := nameOf(strings.ReplaceAll(part, "`", ""))
	if saysNone().MatchString(name) {
		return
	}
	first, rest, joined := strings.Cut(part, " and ")
	match := numbered().FindStringSubmatch(part)
	switch {
	case l.names[name]:
		s.dependOn(name)
	case joined && !strings.Contains(first, ":"):
		l.add(s, first)
		l.add(s, rest)
	case match != nil:
		from, _ := strconv.Atoi(match[1])
		to, _ := strconv.Atoi(cmp.Or(match[2], match[1]))
		l.addNumbered(s, from, to, part)
	default:
		s.unknown = append(s.unknown, part)
	}
}

func (l linker) addNumbered(s *Spec, from, to int, part string) {
	found := false
	for _, other := range l.specs {
		if other.number >= from && other.number <= to {
			found = true
			s.dependOn(other.Name)
		}
	}
	switch {
	case found:
	case to < l.specs[0].number: // an epic may continue a numbering begun elsewhere
		s.outside = append(s.outside, part)
	default:
		s.unknown = append(s.unknown, part)
	}
}

func (s *Spec) dependOn(name string) {
	if !slices.Contains(s.Depends, name) {
		s.Depends = append(s.Depends, name)
	}
}
