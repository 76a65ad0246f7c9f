package subject

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"flowgate/spec/doc"
)

// Style is how a repository words its subjects.
type Style struct {
	Form   *Form    // nil if its history doesn't tell
	Scopes []string // those in its history, the commonest first
	Ticket string   // the id of the ticket that the work is for, if one is known
}

var (
	ticketID     = doc.Pattern(`\b[A-Z][A-Z0-9]+-\d+\b`)
	leadingID    = doc.Pattern(`^(\[?)[A-Z][A-Z0-9]+-\d+(\]?:? +)(.*)$`)
	leadingArea  = doc.Pattern(`^([\w./-]+): +(\S.*)$`)
	listedValues = doc.Pattern(`(?im)\b(type|scope)s?\b[^\n\[(:]*[\[(:] *([\w./@-]+(?: *[,|] *[\w./@-]+)*) *(?:[\])]|\.?$)`)
	statedLimit  = doc.Pattern(`(?i)\b(\d{2,3}) char`)
)

// Learn reads a style from a repository's recent subjects. Names are where a ticket's id may be found, such as the branch's.
func Learn(history, names []string) Style {
	const enough = 3 // to show a style that is not conventional commits, or which scopes are in use
	style := Style{Ticket: ticketID().FindString(strings.Join(names, " "))}
	scopes, tickets := map[string]int{}, map[string]int{}
	var typed, areas, lower int
	for _, text := range history {
		if m := leadingID().FindStringSubmatch(text); m != nil {
			tickets[m[1]+"%s"+m[2]]++
			text = m[3]
		}
		if m := conventional().FindStringSubmatch(text); m != nil {
			scopes[m[2]]++
			typed, text = typed+1, m[4]
		} else if m := leadingArea().FindStringSubmatch(text); m != nil {
			scopes[m[1]]++
			areas, text = areas+1, m[2]
		}
		if first, _ := utf8.DecodeRuneInString(text); unicode.IsLower(first) {
			lower++
		}
	}
	most := func(n int) bool { return 2*n > len(history) }
	delete(scopes, "")
	style.Scopes = commonestFirst(scopes)
	if !most(typed) && len(history) < enough {
		return style
	}
	style.Form = &Form{Typed: most(typed), Area: !most(typed) && most(typed+areas), Scopes: style.Scopes, Case: UpperFirst}
	if most(lower) {
		style.Form.Case = LowerFirst
	}
	if layouts := commonestFirst(tickets); len(layouts) > 0 && most(tickets[layouts[0]]) {
		style.Form.Ticket = layouts[0]
	}
	return style
}

func commonestFirst(counts map[string]int) []string {
	names := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(names, func(a, b string) int { return counts[b] - counts[a] })
	return names
}

// Word is the first wording to try.
func (style Style) Word(s Subject) string {
	if s.Given || style.Form == nil {
		return s.Written
	}
	return style.Form.Word(s, style.Ticket)
}

// Another returns a form whose wording is not among the refused ones, or false if
// none is left. Complaints is all that the hook has printed, which may name what it allows.
func (style Style) Another(s Subject, refused []string, hookOutput string) (Form, bool) {
	for _, form := range style.forms(s, hookOutput) {
		if !slices.Contains(refused, form.Word(s, style.Ticket)) {
			return form, true
		}
	}
	return Form{}, false
}

// forms lists the forms that hooks commonly ask for, the likeliest first.
func (style Style) forms(s Subject, hookOutput string) (forms []Form) {
	named := map[string][]string{}
	for _, m := range listedValues().FindAllStringSubmatch(hookOutput, -1) {
		// Commitlint ends each complaint with its rule's name, as in "[scope-empty]".
		if field := strings.ToLower(m[1]); !strings.HasPrefix(m[2], field+"-") {
			named[field] = strings.FieldsFunc(m[2], func(r rune) bool { return strings.ContainsRune(", |", r) })
		}
	}
	typed := Form{Typed: true, Types: named["type"], Scopes: named["scope"], Case: LowerFirst}
	if m := statedLimit().FindStringSubmatch(hookOutput); m != nil {
		typed.Limit, _ = strconv.Atoi(m[1])
	}
	vary := func(form Form, change func(*Form)) Form {
		change(&form)
		forms = append(forms, form)
		return form
	}
	if style.Form != nil {
		forms = append(forms, *style.Form)
	}
	forms = append(forms, typed)
	scoped := typed
	for _, scopes := range [][]string{named["scope"], style.Scopes, folders(s.Paths)} {
		if len(scopes) > 0 && !scoped.Scoped {
			scoped = vary(typed, func(f *Form) { f.Scopes, f.Scoped = scopes, true })
		}
	}
	for _, layout := range []string{"%s: ", "[%s] ", "%s "} {
		if style.Ticket != "" {
			forms = append(forms, Form{Ticket: layout, Case: UpperFirst, Limit: typed.Limit})
		}
	}
	forms = append(forms, Form{Case: UpperFirst, Limit: typed.Limit})
	for _, form := range slices.Clone(forms) {
		const short = 50
		vary(form, func(f *Form) { f.Limit = short })
	}
	for _, form := range []Form{typed, scoped} {
		vary(form, func(f *Form) { f.Case = Lower })
		vary(form, func(f *Form) { f.Case = UpperFirst })
		vary(form, func(f *Form) { f.Types = []string{"feat", "fix", "chore"} })
	}
	return forms
}
