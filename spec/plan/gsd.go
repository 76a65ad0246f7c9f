package plan

import (
	"cmp"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// A GSD plan is Markdown with <task> elements in it. It is not well-formed XML:
// commands and code stand in it unescaped, so no XML parser can read it.
var (
	taskTag    = doc.Pattern(`<task(?:\s[^<>]*)?>|</task\s*>`)
	childTag   = doc.Pattern(`<(name|files|action|behavior|options|verify|done|acceptance_criteria|what-built|how-to-verify|decision|depends|commit|requirements|design)(?:\s[^<>]*)?>`)
	attribute  = doc.Pattern(`\s+([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)')`)
	automated  = doc.Pattern(`(?s)<automated>(.*?)</automated>`)
	objective  = doc.Pattern(`(?s)<objective>(.*?)</objective>`)
	entity     = doc.Pattern(`&((?:lt|gt|amp|quot|apos);)`)
	unescapeML = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&", "&quot;", `"`, "&apos;", "'", "<![CDATA[", "", "]]>", "")
)

// element is where a <task> is in a text. One that is never closed ends with its opening tag.
type element struct{ start, body, end int }

// taskElements finds the tasks of a text with any line ends, leaving out those
// that are only quoted: in a fence, in a comment or inside another task.
func taskElements(text string) []element {
	var found []element
	var open []int // indexes into found
	for _, at := range taskTag().FindAllStringIndex(text, -1) {
		before, after := strings.TrimRight(text[:at[0]], " \t"), strings.TrimLeft(text[at[1]:], " \t")
		if text[at[0]+1] != '/' {
			if before == "" || strings.ContainsAny(before[len(before)-1:], "\r\n") || strings.HasSuffix(before, "</task>") || strings.HasSuffix(before, "<tasks>") {
				open, found = append(open, len(found)), append(found, element{at[0], at[1], at[1]})
			}
		} else if last := len(open) - 1; last >= 0 && (after == "" || strings.ContainsAny(after[:1], "\r\n<-")) {
			found[open[last]].end = at[1]
			open, found = open[:last], found[:open[last]+1]
		}
	}
	return unquotedElements(text, found)
}

// unquotedElements reads the Markdown around the elements. Each is replaced by a
// NUL first, so that a stray fence in one task cannot hide the next.
func unquotedElements(text string, all []element) (kept []element) {
	if len(all) == 0 {
		return nil
	}
	var around strings.Builder
	from := 0
	for _, e := range all {
		around.WriteString(strings.ReplaceAll(text[from:e.start], "\x00", " ") + "\x00")
		from = e.end
	}
	lines, _ := doc.Lines(doc.Text([]byte(around.String() + strings.ReplaceAll(text[from:], "\x00", " "))))
	for _, line := range lines {
		count := strings.Count(line.Text, "\x00")
		if line.Kind == doc.Prose && strings.IndexAny(line.Content, "<\x00") == 0 {
			kept = append(kept, all[:count]...)
		}
		all = all[count:]
	}
	return kept
}

// findElements reads the plan as GSD's, and reports whether it is one.
func (p *Plan) findElements(text string) bool {
	elements := taskElements(text)
	if !slices.ContainsFunc(elements, func(e element) bool {
		return childTag().MatchString(text[e.body:e.end]) || attributeOf(text[e.start:e.body], "type") != ""
	}) {
		return false
	}
	lineAt := lineCounter(text)
	first := lineAt(elements[0].start)
	if slices.ContainsFunc(boxItems(p.lines), func(box *item) bool { return box.start < first && first < box.end && isCurdXTask(box) }) {
		return false // it is an example in the text of a Markdown task
	}
	p.Dialect = GSD
	if m := objective().FindStringSubmatch(text[:elements[0].start]); m != nil {
		p.Goal = strings.TrimSpace(m[1])
	}
	for i, e := range elements {
		it := readElement(text[e.start:e.body], text[e.body:e.end])
		it.nth, it.start, it.end = i, lineAt(e.start), lineAt(e.end)+1
		if it.ownEnd = it.end; e.end == e.body {
			p.Problems = append(p.Problems, doc.Error.At(it.start+1, "this <task> is never closed; end it with </task>"))
		}
		p.items = append(p.items, it)
	}
	return true
}

func attributeOf(tag, name string) string {
	for _, m := range attribute().FindAllStringSubmatch(tag, -1) {
		if m[1] == name {
			return m[2] + m[3]
		}
	}
	return ""
}

func readElement(tag, body string) *item {
	it := &item{
		block: withStatus(tag, "") + body,
		done:  slices.Contains([]string{"done", "complete", "completed"}, strings.ToLower(attributeOf(tag, "status"))),
		human: strings.HasPrefix(attributeOf(tag, "type"), "checkpoint"),
	}
	child := children(body)
	if it.readHead(oneLine(child["name"])); !it.hasTaskWord && !it.punctuated {
		it.id, it.title = safeID(attributeOf(tag, "id")), it.head
	}
	if it.title == "" && it.id == "" {
		it.title, _, _ = strings.Cut(cmp.Or(child["decision"], child["what-built"], child["action"], "Task"), "\n")
	}
	for _, name := range []string{"files", "verify", "depends", "commit", "requirements", "design"} {
		it.fields.text[fieldNamed(name)] = child[name]
	}
	it.fields.text[doField] = joinLines(child["decision"], child["options"], child["what-built"], child["action"], child["behavior"], child["how-to-verify"])
	it.fields.text[doneWhenField] = joinLines(child["done"], child["acceptance_criteria"])
	return it
}

// children returns the text of a task's child elements, by name.
func children(body string) map[string]string {
	parts, unclosed := map[string][]string{}, map[string]bool{}
	for at := childTag().FindStringSubmatchIndex(body); at != nil; at = childTag().FindStringSubmatchIndex(body) {
		name := body[at[2]:at[3]]
		if body = body[at[1]:]; unclosed[name] {
			continue
		}
		text, rest, closed := strings.Cut(body, "</"+name+">")
		if unclosed[name] = !closed; closed {
			lines, _ := doc.Lines(unescapeML.Replace(text))
			parts[name], body = append(parts[name], dedent(lines)), rest
		}
	}
	texts := map[string]string{}
	for name, list := range parts {
		texts[name] = joinLines(list...)
	}
	return texts
}

// elementCheck reads a <verify>. What <automated> holds is a command by
// definition; anything beside it is for a judge.
func elementCheck(text string) Check {
	var commands []string
	for _, m := range automated().FindAllStringSubmatch(text, -1) {
		commands = append(commands, AsCode(m[1]))
	}
	if commands == nil {
		return parseBareCheck(text)
	}
	check := ParseCheck(strings.Join(commands, "\n"))
	if rest := strings.TrimSpace(automated().ReplaceAllString(text, "")); rest != "" {
		check.Text, check.Judged, check.Why = check.Text+"\n"+rest, true, hasProse
	}
	return check
}

// withStatus sets the status of an opening tag, or with "" removes it. GSD keeps
// no record of single tasks, and ignores attributes that it doesn't know.
func withStatus(tag, status string) string {
	if status != "" {
		status = ` status="` + status + `"`
	}
	for _, at := range attribute().FindAllStringSubmatchIndex(tag, -1) {
		if tag[at[2]:at[3]] == "status" {
			return tag[:at[0]] + status + tag[at[1]:]
		}
	}
	return strings.TrimSuffix(tag, ">") + status + ">"
}

func (p *Plan) editElements(text, eol string, ticks map[*item]bool, added map[*item][]Task) (splices []splice) {
	elements := taskElements(text)
	for _, it := range p.items[:min(len(p.items), len(elements))] {
		e := elements[it.nth]
		if done, changes := ticks[it]; changes {
			splices = append(splices, splice{e.start, e.body, withStatus(text[e.start:e.body], statusOf(done))})
		}
		for _, t := range added[it] {
			margin := eol + marginAt(text, e.start)
			splices = append(splices, splice{e.end, e.end, eol + margin + strings.ReplaceAll(writeElement(t), "\n", margin)})
		}
	}
	return splices
}

func statusOf(done bool) string {
	if done {
		return "done"
	}
	return ""
}

func writeElement(t Task) string {
	var b strings.Builder
	b.WriteString(withStatus(`<task type="auto">`, statusOf(t.Ticked)))
	for _, child := range [][2]string{
		{"name", oneLine("Task " + t.ID + ": " + taggedTitle(t))},
		{"files", codeList(t.Files)},
		{"depends", dependsText(t)},
		{"action", t.Do},
		{"verify", checkText(t)},
		{"done", t.DoneWhen},
		{"commit", commitText(t)},
		{"requirements", strings.Join(t.Cites, ", ")},
		{"design", strings.Join(t.Design, ", ")},
	} {
		if text := strings.TrimSpace(printable(child[1])); text != "" {
			text = strings.NewReplacer("<", "&lt;", "]]>", "]]&gt;").Replace(entity().ReplaceAllString(text, "&amp;$1"))
			b.WriteString("\n  <" + child[0] + ">" + text + "</" + child[0] + ">")
		}
	}
	return b.String() + "\n</task>"
}
