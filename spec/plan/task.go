package plan

import (
	"cmp"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

var (
	leadingTag = doc.Pattern(`^(?:\[([^\[\]]{1,60})\]|\((P)\)|(V[EF\d][\w-]*) )[\s\p{Zs}]*`)
	storyTag   = doc.Pattern(`^US-?\d+$`)
	citation   = doc.Pattern(`\b(?:[A-Z]{1,4}-?)?\d+(?:\.\d+)*[a-z]?\b`)
	anyID      = doc.Pattern(`\b` + idExpr + `(?:_\d+)?\b|\btask-[0-9a-f]{6}(?:_\d+)?\b`)
	aside      = doc.Pattern(`\([^()]*\)|（[^（）]*）`)
	filler     = doc.Pattern(`(?i)\b(?:none|nothing|n/a|and|tasks?)\b|无|^\W*$|[\s\p{Zs},，、;.&+\x60*_\[\]]`)
	noCommit   = doc.Pattern(`(?i)^[\s(\x60]*(?:(?:none|n/a|skip|no commit|included in)\b(?:[^:]|$)|无|-$)`)
)

func (p *Plan) readTask(it *item, shared Check) Task {
	text := it.fields.text
	t := Task{
		ID: it.id, Done: it.done, Line: it.start + 1,
		Block:        strings.TrimRight(doc.Join(p.lines[it.start:it.ownEnd]), " \t\n"),
		Do:           strings.TrimSpace(text[doField] + "\n" + text[noField]),
		DoneWhen:     text[doneWhenField],
		Files:        listedFiles(text[filesField]),
		Requirements: citation().FindAllString(text[requirementsField], -1),
		Design:       splitList(text[designField]),
	}
	if p.Dialect == Ralphex && hasBoxes(it) {
		t.Done = !slices.ContainsFunc(it.boxes, func(box *item) bool { return !box.done })
	}
	t.readTitle(it.title)
	t.readCommit(text[commitField])
	t.Depends, it.loose = readDepends(text[dependsField])
	if p.Dialect == SpecKit && t.Files == nil {
		t.Files = mentionedFiles(t.Title)
	}
	t.Check = shared
	if text[verifyField] != "" {
		t.Check = ParseCheck(text[verifyField])
	}
	t.settleKind()
	switch {
	case t.Kind == Red:
		t.Check.Judged, t.Check.Why = true, "the test must fail, and for the right reason"
	case t.Kind == Verify && t.Check.Command == "":
		t.Check = checkInTitle(t.Title, t.Check)
	}
	return t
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
	case word == "VERIFY":
		t.Kind = cmp.Or(t.Kind, Verify)
	case tag == "VF":
		t.Kind = Reality
	case word == "FIX":
		t.Kind, t.FixOf = Fix, strings.TrimSpace(rest)
	case rest == "" && (word == "RED" || word == "GREEN" || word == "YELLOW"):
		t.Kind = Kind(strings.ToLower(word))
	case storyTag().MatchString(tag):
		t.Requirements = append(t.Requirements, tag)
	default:
		return false
	}
	return true
}

func (t *Task) readCommit(text string) {
	if t.NoCommit = noCommit().MatchString(text); t.NoCommit {
		return
	}
	t.Commit, _, _ = strings.Cut(text, "\n")
	if spans, prose := doc.Spans(text); len(spans) > 0 && !strings.Contains(prose[0], ": ") {
		t.Commit, _, _ = strings.Cut(spans[0], "\n")
	} else if strings.HasPrefix(text, "(") || strings.HasPrefix(text, "```") {
		t.Commit = "" // a remark, not a subject
	}
}

// readDepends returns the ids in a Depends field, nil if there is no such field,
// and whether it says more than ids can, as a range or a sentence does.
func readDepends(text string) (ids []string, loose bool) {
	if text == "" {
		return nil, false
	}
	text = strings.ReplaceAll(aside().ReplaceAllString(text, " "), "\n- ", " ")
	rest := filler().ReplaceAllString(anyID().ReplaceAllString(strings.TrimPrefix(text, "- "), "and"), "")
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

const (
	pullRequest = `(?:(?:a|an|the|draft|new|github) )*(?:pr|pull request|merge request)`
	// thenStops keeps "Create PR template" and "Push changes over the socket" out.
	thenStops = `(?:\s*$|\s*[(#,:;.&+—]| - | (?:and|with|using|via|for|against|as ready|opened|until|to (?:main|master|origin|remote|github|the remote))\b)`
)

var (
	deliveryTitle = doc.Pattern(`(?i)^(?:\[[^\]]*\] |v\d+ )*(?:(?:(?:verify|commit|push|final)[\w ]*(?:,| and) )?(?:` +
		`(?:create|open|submit|raise|update|mark|merge) ` + pullRequest +
		`|push(?: (?:the|all|latest|feature))*(?: (?:branch|changes|commits))?` +
		`|(?:monitor|watch|wait for) (?:the )?(?:ci|pr)(?: (?:pipeline|checks|status|run))?` +
		`|(?:verify |ensure |confirm )?(?:remote )?ci (?:pipeline |checks )?(?:passes|pass|is green|green|monitoring loop)` +
		`|(?:address|resolve) (?:any |all |code |pr )*review(?: comments| feedback)?` +
		`)` + thenStops + `|pr (?:opened|created)\b|(?:创建|提交) ?(?:pr|pull request)(?:$|\s*并))`)
	deliveryCommand = doc.Pattern("(?m)(?:^|`|&& )\\s*(?:gh (?:pr (?:create|checks|view|ready|merge|status)|run (?:watch|list|view))|git push)\\b")
	checkpointTitle = doc.Pattern(`(?i)^(?:final )?checkpoint(?:$|:| - )`)
	checkpointID    = doc.Pattern(`^(?:V\d|VE)[^.]*$`)
)

// settleKind works out the kinds that have no tag.
func (t *Task) settleKind() {
	if t.Kind != Ordinary && t.Kind != Verify {
		return
	}
	writesCode := slices.ContainsFunc(t.Files, func(file string) bool { return !strings.HasSuffix(file, ".md") })
	switch {
	case t.ID == "VF" || strings.HasPrefix(t.Title, "VF "):
		t.Kind = Reality
	case !writesCode && (deliveryTitle().MatchString(t.Title) || deliveryCommand().MatchString(t.Check.Text)):
		t.Kind = Delivery
	case checkpointID().MatchString(t.ID) || checkpointTitle().MatchString(t.Title):
		t.Kind = Verify
	}
}
