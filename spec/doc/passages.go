package doc

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

var fileName = Pattern(`[\w@./-]*\w\.[A-Za-z]\w*`)

// Passages finds what the requirements and the design say about a task. Build
// it once: a look-up does not read the documents again.
type Passages struct {
	requirements map[string]string // by canonical id
	design       []Section
	titles       map[string][]int // sections by the words of their titles
	mentions     map[string][]int // sections by the ids and files that they name
}

// NewPassages indexes a spec's documents. Either may be empty.
func NewPassages(requirements, design string) *Passages {
	p := &Passages{requirements: map[string]string{}, design: Sections(design), titles: map[string][]int{}, mentions: map[string][]int{}}
	for _, d := range slices.Backward(definitions(requirements)) {
		p.requirements[CanonicalID(d.id)] = d.passage
	}
	for i, s := range p.design {
		add := func(index map[string][]int, key string) {
			if list := index[key]; len(list) == 0 || list[len(list)-1] != i {
				index[key] = append(list, i)
			}
		}
		for _, word := range words(s.Title) {
			add(p.titles, word)
		}
		text := s.Title + "\n" + s.Body
		for _, id := range citedID().FindAllString(text, -1) {
			add(p.mentions, CanonicalID(id))
		}
		for _, file := range fileName().FindAllString(text, -1) {
			add(p.mentions, path.Clean(file))
		}
	}
	return p
}

// For returns, as Markdown of at most budget bytes, the requirements with these
// ids, then the design sections that are cited by name, then those that mention
// one of the ids or files.
func (p *Passages) For(ids, designRefs, files []string, budget int) string {
	out := excerpt{room: budget}
	var sections []int
	for _, ref := range designRefs {
		sections = append(sections, p.named(ref)...)
	}
	for _, id := range ids {
		out.add(p.requirements[CanonicalID(id)])
		sections = append(sections, p.mentions[CanonicalID(id)]...)
	}
	for _, file := range files {
		sections = slices.Concat(sections, p.mentions[file], p.mentions[path.Base(file)])
	}
	for _, i := range sections {
		if p.design[i].Body != "" && out.room > 0 {
			out.add(p.design[i].markdown(3))
		}
	}
	return strings.TrimSpace(out.text)
}

var overviewTitle = Pattern(`(?i)^[\W\d]*(?:overview|summary|approach|概述|概要)`)

// Overview returns the design's account of the whole: the first section with a
// title such as Overview, or else the text under the document's own title.
func (p *Passages) Overview() string {
	for _, s := range p.design {
		if s.Body != "" && overviewTitle().MatchString(s.Title) {
			return s.Body
		}
	}
	if len(p.design) > 0 && p.design[0].Level < 2 {
		return p.design[0].Body
	}
	return ""
}

// named returns the sections, with their subsections, whose title holds the
// cited name or is held by it.
func (p *Passages) named(ref string) []int {
	cited := words(ref)
	var found []int
	for _, word := range cited {
		for _, i := range p.titles[word] {
			title := words(p.design[i].Title)
			if p.design[i].Level < 2 || !containsAll(title, cited) && !containsAll(cited, title) {
				continue
			}
			found = append(found, i)
			for sub := i + 1; sub < len(p.design) && p.design[sub].Level > p.design[i].Level; sub++ {
				found = append(found, sub)
			}
		}
	}
	return found
}

func containsAll(all, some []string) bool {
	return !slices.ContainsFunc(some, func(word string) bool { return !slices.Contains(all, word) })
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// excerpt collects distinct passages until its room is used up.
type excerpt struct {
	text string
	room int
}

func (e *excerpt) add(passage string) {
	if passage == "" || strings.Contains(e.text, passage+"\n") {
		return
	}
	if len(passage)+2 > e.room {
		passage, e.room = shorten(passage, e.room-2), 0
	}
	if passage != "" {
		e.text += passage + "\n\n"
		e.room -= len(passage) + 2
	}
}

// shorten cuts a passage outside any code block, and marks the cut.
func shorten(passage string, size int) string {
	const mark = "\n[…]"
	lines, unclosed := Lines(strings.ToValidUTF8(passage[:max(size-len(mark), 0)], ""))
	if unclosed > 0 {
		lines = lines[:unclosed-1]
	}
	if len(lines) == 0 {
		return ""
	}
	return Join(lines) + mark
}
