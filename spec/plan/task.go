package plan

import (
	"cmp"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

var (
	leadingTag    = doc.Pattern(`^(?:\[([^\[\]]{1,60})\]|\((P)\)|(V[EF\d][\w-]*) )[\s\p{Zs}]*`)
	storyTag      = doc.Pattern(`^US-?\d+$`)
	citation      = doc.Pattern(`\b(?:[A-Z]{1,4}-?)?\d+(?:\.\d+)*[a-z]?\b`)
	anyID         = doc.Pattern(`\b` + idExpr + `(?:_\d+)?\b|\btask-[0-9a-f]{6}(?:_\d+)?\b`)
	parenthesised = doc.Pattern(`\([^()]*\)|（[^（）]*）`)
	dependsFiller = doc.Pattern(`(?i)\b(?:none|nothing|n/a|and|tasks?)\b|无|^[^\pL\d]*$|[\s\p{Zs},，、;.&+\x60*_\[\]]`)
	phaseOrRange  = doc.Pattern(`(?i)\b(?:phase|stage|milestone)s? *\d[\d.]*|阶段 *\d+|\.{2,}`)
	taskWord      = doc.Pattern(`(?i)\btask(\d)`)
	noCommit      = doc.Pattern(`(?i)^[\s(\x60]*(?:(?:n/a|no commit|included in)\b(?:[^:]|$)|-$|` +
		`(?:none|skip|无(?:需(?:提交)?)?)(?:\s*(?:$|[\n()\x60,;.—–（，。])| -| (?:needed|required|unless|if|yet)\b))`)
	quotedSubject = doc.Pattern(`^(?:git commit (?:-\w+ )*-a?m )?(?:"([^"]+)"|'([^']+)'|“([^“”]+)”|\*\*([^*]+)\*\*)$`)
	afterSubject  = doc.Pattern(`^[ \t]*(?:$|[\n(（,;.，。—–-]|(?:if|only|or|and|then|when|after|per|as needed)\b)`)
)

func (p *Plan) readTask(it *item, shared Check) Task {
	text := it.fields.text
	t := Task{
		ID: it.id, Ticked: it.done, Line: it.start + 1,
		Block:    it.block,
		Do:       strings.TrimSpace(text[doField] + "\n" + text[noField]),
		DoneWhen: text[doneWhenField],
		Files:    listedFiles(text[filesField]),
		Cites:    citation().FindAllString(text[requirementsField], -1),
		Design:   splitList(text[designField]),
	}
	if t.Block == "" {
		t.Block = strings.TrimRight(doc.Join(p.lines[it.start:it.ownEnd]), " \t\n")
	}
	if p.Dialect == Ralphex && hasBoxes(it) {
		t.Ticked = !slices.ContainsFunc(it.boxes, func(box *item) bool { return !box.done })
	}
	t.readTitle(it.title)
	t.readCommit(text[commitField])
	if it.level > 0 && text[commitField] == "" {
		t.Subject = commitInSteps(t.Block)
	}
	if t.Depends = slices.Clone(it.depends); t.Depends == nil {
		t.Depends, it.vagueDepends = readDepends(text[dependsField])
	}
	if p.Dialect == SpecKit && t.Files == nil {
		t.Files = mentionedFiles(t.Title)
	}
	t.Check = p.readCheck(it, shared)
	if t.Check.Command == "" && (t.Kind == Verify || checkpointID().MatchString(t.ID)) {
		t.Check = checkInTitle(t.Title, t.Check)
	}
	if t.inferKind(it, p.Dialect); t.Kind == Red {
		t.Check.Judged, t.Check.Why = true, "the test must fail, and for the right reason"
	}
	return t
}

// readCheck prefers a task's own command to the one that its plan gives all tasks.
func (p *Plan) readCheck(it *item, shared Check) Check {
	text := it.fields.text[verifyField]
	switch p.Dialect {
	case GSD:
		return elementCheck(text)
	case Ralph:
		return parseBareCheck(text)
	}
	own := ParseCheck(text)
	if own.Command == "" && shared.Text == "" && it.level > 0 {
		shared = checkInSteps(p.lines[it.start:it.ownEnd])
	}
	if text == "" {
		return shared
	}
	own.Command = cmp.Or(own.Command, shared.Command)
	return own
}

// readTitle takes the tags off the front of a title. Those that mean nothing
// here stay in it.
func (t *Task) readTitle(title string) {
	var kept strings.Builder
	for {
		m := leadingTag().FindStringSubmatch(title)
		if m == nil || m[1] != "" && strings.HasPrefix(title[len(m[1])+2:], "(") {
			break
		}
		if !t.readTag(cmp.Or(m[1], m[2])) {
			kept.WriteString(m[0])
		}
		title = title[len(m[0]):]
	}
	if strings.HasPrefix(title, `\[`) || strings.HasPrefix(title, `\(`) {
		title = title[1:]
	}
	t.Title = strings.TrimSpace(kept.String() + title)
}

func (t *Task) readTag(tag string) (known bool) {
	word, rest, _ := strings.Cut(strings.Replace(tag, ":", " ", 1), " ")
	switch word = strings.ToUpper(word); {
	case strings.EqualFold(tag, "P"):
		t.Parallel = true
	case word == "HUMAN" && (rest == "" || strings.Contains(tag, ":")):
		t.Kind = Human
	case t.Kind == Human && !storyTag().MatchString(tag):
		return false // no other tag may hand a person's task to an agent
	case word == "DELIVERY" && tag == word:
		t.Kind = Delivery
	case word == "VERIFY" && rest == "":
		t.Kind = cmp.Or(t.Kind, Verify)
	case tag == "VF":
		t.Kind = Reality
	case word == "FIX" && (rest == "" || strings.HasPrefix(tag, word) || anyID().MatchString(rest)):
		t.Kind, t.FixOf = Fix, strings.TrimSpace(rest)
	case rest == "" && (word == "RED" || word == "GREEN" || word == "YELLOW"):
		t.Kind = Kind(strings.ToLower(word))
	case storyTag().MatchString(tag):
		t.Cites = append(t.Cites, tag)
	default:
		return false
	}
	return true
}

func (t *Task) readCommit(text string) {
	if t.NoCommit = noCommit().MatchString(text); t.NoCommit {
		return
	}
	t.Subject, _, _ = strings.Cut(strings.TrimPrefix(text, "- "), "\n")
	spans, prose := doc.Spans(text)
	switch {
	case len(spans) > 0 && isSubject(spans[0], prose[0], prose[1]):
		t.Subject, _, _ = strings.Cut(spans[0], "\n")
		if !strings.HasPrefix(t.Subject, "git commit ") {
			return // a span holds the subject as it is, quotes too
		}
	case strings.HasPrefix(text, "(") || strings.HasPrefix(text, "```"):
		t.Subject = "" // a remark, not a subject
	case strings.HasPrefix(t.Subject, "`") && strings.HasSuffix(t.Subject, "`") && len(spans) > 1 && strings.Contains(spans[0], ": "):
		t.Subject = t.Subject[1 : len(t.Subject)-1] // backticks inside backticks
	}
	t.Subject = quotedSubject().ReplaceAllString(t.Subject, "$1$2$3$4")
}

// isSubject tells a code span that is a commit's subject from a name inside one.
func isSubject(span, before, after string) bool {
	if strings.Trim(before, "-* ") == "" {
		return afterSubject().MatchString(after) || strings.Contains(span, ": ") && strings.HasPrefix(after, " ")
	}
	return strings.Contains(span, ": ") && !strings.Contains(strings.TrimSpace(before), ": ")
}

// readDepends returns the ids in a Depends field, nil if there is no such field,
// and whether it says more than ids can, as a range or a sentence does.
func readDepends(text string) (ids []string, vagueDepends bool) {
	if text == "" {
		return nil, false
	}
	outside := parenthesised().ReplaceAllString(text, " ")
	if strings.TrimSpace(outside) == "" && anyID().MatchString(text) {
		return []string{}, true
	}
	// A phase's number is no task's id, and the dots of "1.1..1.3" are a word.
	text = phaseOrRange().ReplaceAllString(outside, " through ")
	text = strings.ReplaceAll(taskWord().ReplaceAllString(text, "$1"), "\n- ", " ")
	rest := dependsFiller().ReplaceAllString(anyID().ReplaceAllString(strings.TrimPrefix(text, "- "), "and"), "")
	return append([]string{}, anyID().FindAllString(text, -1)...), rest != ""
}

func splitList(text string) []string {
	var list []string
	for _, entry := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",;\n，、", r) }) {
		if entry = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(entry), "- ")); entry != "" {
			list = append(list, entry)
		}
	}
	return list
}

var notInID = doc.Pattern(`[^\pL\pN_.-]+|\.{2,}`)

// safeID makes an id of any text, so that it can name a file and be typed as an argument.
func safeID(text string) string { return strings.Trim(notInID().ReplaceAllString(text, "-"), ".-") }

// dropAccidentalDepends forgets the numbers in a sentence that name no task which
// could come first, as in "Dependencies: React 18". Such a task waits for all before it.
func (p *Plan) dropAccidentalDepends() {
	for i, it := range p.items {
		if t := &p.Tasks[i]; it.vagueDepends {
			t.Depends = slices.DeleteFunc(t.Depends, func(key string) bool {
				j, known := p.index[key]
				return !known || j >= i && (p.Tasks[j].Depends == nil || slices.Contains(p.Tasks[j].Depends, t.Key))
			})
		}
	}
}
