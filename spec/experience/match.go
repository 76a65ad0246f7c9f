package experience

import (
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"flowgate/spec/words"
)

// What a term weighs, by where an entry has it.
const (
	inText  = 1
	inLabel = 3 // title or tech
	asFile  = 4
)

// record is an entry with what matching needs to know of it.
type record struct {
	frontMatter
	file     string
	subjects []string // the subjects of its title and body
	weights  map[string]float64
}

func newRecord(file string, m frontMatter) *record {
	r := &record{frontMatter: m, file: file, subjects: subjectsOf(m.Entry), weights: map[string]float64{}}
	setWeight := func(weight float64, terms []string) {
		for _, term := range terms {
			r.weights[term] = weight
		}
	}
	setWeight(inText, r.subjects)
	setWeight(inText, words.Subjects(m.Track+" "+m.Task+" "+m.FailureContext))
	setWeight(inLabel, words.Subjects(m.Title+" "+strings.Join(m.Tech, " ")))
	setWeight(asFile, fileTerms(m.Files))
	return r
}

func subjectsOf(e Entry) []string { return words.Subjects(e.Title + " " + e.Body) }

// fileTerms start with a slash, which no word does.
func fileTerms(files []string) []string {
	var terms []string
	for _, file := range files {
		terms = append(terms, path.Clean("/"+file))
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// Query describes a task that wants experience.
type Query struct {
	Text  string
	Files []string
	Kinds []Kind // empty: any
}

// Match returns the entries that are relevant to a task, best first, whose titles and
// bodies fit in budget bytes together. An entry is relevant to a task when it names
// one of its files, or shares a word of its title or tech and one more. Rare
// words count for more, and those in most of a large library for nothing.
func (l *Library) Match(q Query, budget int) []Entry {
	l.mu.RLock()
	defer l.mu.RUnlock()
	var matched []*record
	for _, r := range l.ranked(append(words.Subjects(q.Text), fileTerms(q.Files)...)) {
		if size := len(r.Title) + len(r.Body); size <= budget && (len(q.Kinds) == 0 || slices.Contains(q.Kinds, r.Kind)) {
			budget -= size
			matched = append(matched, r)
		}
	}
	return entriesOf(matched)
}

func (l *Library) ranked(terms []string) []*record {
	const large = 20
	type evidence struct{ score, best, terms float64 }
	found := map[*record]evidence{}
	for _, term := range terms {
		holders := l.byTerm[term]
		if len(holders) > max(large, len(l.byID)/2) {
			continue
		}
		rarity := math.Log(1 + float64(len(l.byID))/float64(len(holders)))
		for r := range holders {
			e, weight := found[r], r.weights[term]
			found[r] = evidence{e.score + weight*rarity, max(e.best, weight), e.terms + 1}
		}
	}
	maps.DeleteFunc(found, func(_ *record, e evidence) bool {
		return e.best < inLabel || e.best < asFile && e.terms < 2
	})
	return slices.SortedFunc(maps.Keys(found), func(a, b *record) int {
		return cmp.Or(cmp.Compare(found[b].score, found[a].score), b.Seen-a.Seen, strings.Compare(a.ID, b.ID))
	})
}

// Search returns the entries that contain every word of query, anywhere and in
// any case, in the order of Entries. It suits a list filtered as one types.
func (l *Library) Search(query string) []Entry {
	wanted := strings.Fields(strings.ToLower(query))
	return slices.DeleteFunc(l.Entries(), func(e Entry) bool {
		fields := slices.Concat([]string{e.ID, string(e.Kind), e.Title, e.Body, e.Track, e.Task, e.FailureContext}, e.Tech, e.Files)
		text := strings.ToLower(strings.Join(fields, "\n"))
		return slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(text, word) })
	})
}

// nearDuplicateOf returns the entry of e's kind that says nearly the same, if there is one.
func (l *Library) nearDuplicateOf(e Entry) *record {
	const threshold = 0.6
	subjects := subjectsOf(e)
	var duplicate *record
	best := 0.0
	for _, r := range l.byID {
		if r.Kind != e.Kind {
			continue
		}
		score := r.similarity(subjects)
		if strings.EqualFold(r.Title, e.Title) {
			score += threshold / 2
			if r.Body == e.Body {
				return r
			}
		}
		if score >= threshold && (score > best || score == best && r.ID < duplicate.ID) {
			duplicate, best = r, score
		}
	}
	return duplicate
}

// similarity is the share of two entries' subjects that are common to both.
func (r *record) similarity(subjects []string) float64 {
	shared := 0
	for _, subject := range subjects {
		if r.weights[subject] > 0 && slices.Contains(r.subjects, subject) {
			shared++
		}
	}
	return float64(shared) / float64(max(1, len(subjects)+len(r.subjects)-shared))
}
