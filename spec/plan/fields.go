package plan

import (
	"slices"
	"strings"
	"unicode"

	"flowgate/spec/doc"
)

type field int

const (
	noField    field = iota
	otherField       // labelled, but not one of ours
	doField
	filesField
	dependsField
	doneWhenField
	verifyField
	commitField
	requirementsField
	designField
	fieldCount
)

// fields is the text under a task's first line.
type fields struct {
	text   [fieldCount]string // text[noField] is whatever is in no known field
	bold   bool               // it has a bold Do, Done when or Verify, as CurdX plans do
	italic bool               // it has "_Requirements:", as Kiro plans do
}

var labelSeparators = strings.NewReplacer(" ", "", "_", "", "-", "")

// fieldNamed takes a label in any case, with its words apart or joined, as in "dependsOn".
func fieldNamed(label string) field {
	switch labelSeparators.Replace(strings.ToLower(label)) {
	case "do", "步骤":
		return doField
	case "files", "file", "file(s)", "文件", "対象ファイル":
		return filesField
	case "depends", "dependson", "dependencies", "dependency", "deps", "blockedby", "prerequisites", "prerequisite", "依赖":
		return dependsField
	case "donewhen", "acceptance", "acceptancecriteria", "完成条件":
		return doneWhenField
	case "verify", "verification", "verifycommand", "validation", "验证":
		return verifyField
	case "commit", "提交":
		return commitField
	case "requirements", "requirement", "validates", "需求", "要件":
		return requirementsField
	case "design", "设计":
		return designField
	}
	return noField
}

// fieldLine reads "- **Name**: value" in its bold, italic and plain spellings.
func fieldLine(line doc.Line) (name field, value, emphasis string) {
	text, _ := line.Item()
	colon := strings.IndexAny(text, ":：")
	if line.Kind != doc.Prose || colon < 0 || colon > 40 {
		return noField, "", ""
	}
	label := strings.TrimLeft(text[:colon], "*_")
	emphasis = text[:colon-len(label)]
	value = strings.TrimPrefix(strings.TrimPrefix(text[colon:], ":"), "：")
	if label = strings.TrimSpace(label); !strings.HasSuffix(label, emphasis) {
		var closed bool
		if value, closed = strings.CutPrefix(value, emphasis); !closed {
			value = strings.TrimSuffix(value, emphasis)
		}
	}
	if name = fieldNamed(strings.TrimRight(label, "*_ ")); name == noField && emphasis != "" {
		name = otherField
	}
	return name, strings.TrimSpace(value), emphasis
}

// curdXLabel matches the bold labels that only CurdX plans use. Their synonyms occur in every dialect.
var curdXLabel = doc.Pattern(`(?i)^[^:：]*?\*\*\s*(?:do|done when|verify|步骤|完成条件|验证)[\s*]*[:：]`)

func parseFields(lines []doc.Line) fields {
	var f fields
	var rest []doc.Line
	for i := 0; i < len(lines); {
		name, value, emphasis := fieldLine(lines[i])
		if name <= otherField {
			rest = append(rest, lines[i])
			i++
			continue
		}
		end := fieldEnd(lines, i, name, name == doField || value == "")
		f.text[name] = strings.TrimSpace(f.text[name] + "\n" + value + "\n" + unquote(dedent(lines[i+1:end])))
		f.bold = f.bold || emphasis == "**" && curdXLabel().MatchString(lines[i].Content)
		f.italic = f.italic || emphasis == "_" && name == requirementsField
		i = end
	}
	f.text[noField] = dedent(rest)
	return f
}

// fieldEnd finds the end of a field's value. Open is true for Do and for a label with nothing
// after it: such a value also takes the unindented lists and paragraphs that follow.
func fieldEnd(lines []doc.Line, start int, own field, open bool) int {
	_, bulleted := lines[start].Item()
	for i := start + 1; i < len(lines); i++ {
		line := lines[i]
		if line.Kind == doc.Comment || line.Kind == doc.Fence && !open && line.Indent < lines[start].Indent {
			return i
		}
		if line.Kind != doc.Prose || line.Content == "" {
			continue
		}
		if own != doField && boxItem(line) != nil {
			return i
		}
		name, _, emphasis := fieldLine(line)
		_, isItem := line.Item()
		if line.Indent >= lines[start].Indent+2 {
			// A citation is often indented under the field before it.
			if emphasis == "_" && name >= requirementsField {
				return i
			}
			continue
		}
		if own == filesField && lines[i-1].Content == "" && i > start+2 {
			return i
		}
		if isItem && !bulleted && open && (name <= otherField || emphasis == "") {
			continue
		}
		if name != noField || isItem && line.Content[0] < '0' || !open && lines[i-1].Content == "" {
			return i
		}
	}
	return len(lines)
}

// dedent removes the indentation of the first line from all that share it.
func dedent(lines []doc.Line) string {
	var b strings.Builder
	margin, found := "", false
	for _, line := range lines {
		if !found && line.Content != "" {
			margin, found = strings.TrimSuffix(line.Text, strings.TrimLeftFunc(line.Text, unicode.IsSpace)), true
		}
		b.WriteString(strings.TrimPrefix(line.Text, margin))
		b.WriteByte('\n')
	}
	return strings.TrimSpace(b.String())
}

// unquote undoes the block quote in which Format keeps a value of several lines.
func unquote(text string) string {
	var b strings.Builder
	for line := range strings.Lines(text) {
		rest, quoted := strings.CutPrefix(line, ">")
		if !quoted {
			return text
		}
		b.WriteString(strings.TrimPrefix(rest, " "))
	}
	return b.String()
}

// joinLines joins the texts that are not empty.
func joinLines(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}
