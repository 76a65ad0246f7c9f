package markdown

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"flowgate/spec/doc"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	maxLines  = 40  // bounds a block, so that no single one delays a screen
	maxIndent = 200 // bytes of markers; deeper nesting could not be shown anyway
)

// structure knows neither HTML nor reference definitions, which therefore stay
// in sight as prose. It leaves inline markup for the blocks that are shown.
var structure = sync.OnceValue(func() parser.Parser {
	html := parser.NewHTMLBlockParser()
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Value == html })
	return parser.NewParser(parser.WithBlockParsers(blocks...))
})

// Parse cuts a text into blocks.
func Parse(source string) *Document {
	source = strings.TrimSuffix(strings.ReplaceAll(strings.TrimPrefix(source, "\ufeff"), "\r\n", "\n"), "\n")
	shown := Reveal(source)
	c := splitter{doc: &Document{Lines: strings.Split(shown, "\n")}, source: []byte(shown + "\n")}
	at := 0
	for _, line := range c.doc.Lines {
		c.starts = append(c.starts, at)
		at += len(line) + 1
	}
	c.frontMatter(shown)
	c.children(structure().Parse(gtext.NewReader(c.source)))
	c.doc.assignLineRanges(strings.Split(source, "\n"))
	return c.doc
}

// splitter walks goldmark's tree, and lays its leaves out as parts.
type splitter struct {
	doc         *Document
	source      []byte
	starts      []int // the offset of each line
	first, rest string
	marked      int  // the line of the item whose marker waits in first
	inTask      bool // a task's fields belong to its block
	boxed       bool // the next part opens a task
}

func (c *splitter) lineAt(offset int) int { return sort.SearchInts(c.starts, offset+1) - 1 }

// frontMatter shows the front matter as code, and blanks it for goldmark.
func (c *splitter) frontMatter(shown string) {
	matter, _, ok := doc.SplitFrontMatter(shown)
	if !ok || c.doc.Lines[0] != "---" || !strings.Contains(matter, ":") {
		return
	}
	lines := c.doc.Lines[:strings.Count(matter, "\n")+2]
	c.code(lines, 0, "yaml", false)
	for i := range len(strings.Join(lines, "\n")) {
		c.source[i] = '\n'
	}
}

func (c *splitter) children(parent ast.Node) {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		c.node(node)
	}
}

func (c *splitter) node(node ast.Node) {
	lines, line := c.lines(node)
	switch n := node.(type) {
	case *ast.List:
		c.children(n)
	case *ast.ListItem:
		c.item(n, line)
	case *ast.Blockquote:
		c.indented(n, line, "│ ", "│ ")
	case *ast.Heading:
		c.add(part{kind: heading, text: strings.Join(lines, " "), line: line, level: n.Level}, false)
	case *ast.ThematicBreak:
		c.add(part{kind: rule, line: line}, false)
	case *ast.FencedCodeBlock:
		opening := c.lineAt(n.Pos())
		info := ""
		if n.Info != nil {
			info = string(n.Info.Value(c.source))
		}
		c.add(part{kind: label, text: info, line: opening}, false)
		c.code(lines, opening+1, string(n.Language(c.source)), true)
	case *ast.CodeBlock:
		c.code(lines, line, "", false)
	default:
		c.paragraph(lines, line)
	}
}

// lines returns a node's own text, and the line where it starts.
func (c *splitter) lines(node ast.Node) (lines []string, line int) {
	segments := node.Lines()
	if segments.Len() == 0 {
		return nil, c.lineAt(max(0, node.Pos()))
	}
	for i := range segments.Len() {
		segment := segments.At(i)
		lines = append(lines, strings.TrimSuffix(string(segment.Value(c.source)), "\n"))
	}
	return lines, c.lineAt(segments.At(0).Start)
}

// item keeps a number as it was written, since documents cite each other by it.
func (c *splitter) item(n *ast.ListItem, line int) {
	marker := "•"
	if n.Parent().(*ast.List).IsOrdered() {
		written, _, _ := strings.Cut(c.doc.Lines[line][n.Pos()-c.starts[line]:], " ")
		marker = written
	}
	if box := c.takeBox(n); box != "" {
		marker = strings.TrimPrefix(marker+" "+box, "• ")
		c.boxed = !c.inTask
		defer func(was bool) { c.inTask = was }(c.inTask)
		c.inTask = true
	}
	c.indented(n, line, marker+" ", strings.Repeat(" ", ansi.StringWidth(marker)+1))
}

// takeBox removes the box that an item starts with, and returns its glyph.
func (c *splitter) takeBox(n *ast.ListItem) string {
	first := n.FirstChild()
	if first == nil || first.Lines().Len() == 0 || first.IsRaw() {
		return ""
	}
	segment := first.Lines().At(0)
	for box, glyph := range boxes {
		if strings.HasPrefix(string(segment.Value(c.source)), box) {
			first.Lines().Set(0, segment.WithStart(segment.Start+len(box)))
			return glyph
		}
	}
	return ""
}

var boxes = map[string]string{"[ ] ": "○", "[x] ": "✓", "[X] ": "✓"}

func (c *splitter) indented(n ast.Node, line int, first, rest string) {
	outer := c.rest
	if c.first == c.rest {
		c.marked = line
	}
	if len(outer) < maxIndent {
		c.first, c.rest = c.first+first, c.rest+rest
	}
	c.children(n)
	if !n.HasChildren() {
		c.add(part{line: line}, false)
	}
	c.first, c.rest = outer, outer
}

func (c *splitter) code(lines []string, line int, language string, labelled bool) {
	for chunk := range slices.Chunk(lines, maxLines) {
		c.add(part{kind: code, text: strings.Join(chunk, "\n"), line: line, language: language}, labelled)
		line, labelled = line+len(chunk), false
	}
}

func (c *splitter) paragraph(lines []string, line int) {
	at := tableStart(lines)
	for chunk := range slices.Chunk(lines[:at], maxLines) {
		c.add(part{text: unwrap(chunk), line: line}, false)
		line += len(chunk)
	}
	if at < len(lines) {
		c.table(lines[at:], line)
	}
}

// unwrap joins lines that were broken to fit an editor. Short lines and
// labelled ones were broken on purpose, and stay so.
func unwrap(lines []string) string {
	const full = 60
	var b strings.Builder
	for i, line := range lines {
		line = strings.TrimSpace(line)
		switch {
		case i == 0:
		case ansi.StringWidth(lines[i-1]) < full, strings.IndexAny(line, "*_[<|") == 0:
			b.WriteByte('\n')
		default:
			b.WriteByte(' ')
		}
		b.WriteString(line)
	}
	return b.String()
}

// add puts a part in a new block, or in the last one if it continues that.
func (c *splitter) add(p part, continues bool) {
	p.first, p.rest = c.first, c.rest
	if c.boxed && p.kind == prose {
		p.kind = task
	}
	if c.first != c.rest {
		p.line = min(p.line, c.marked)
	}
	blocks := c.doc.Blocks
	if n := len(blocks); n > 0 && (continues || c.inTask && !c.boxed && p.line-blocks[n-1].Line < maxLines) {
		blocks[n-1].parts = append(blocks[n-1].parts, p)
	} else {
		c.doc.Blocks = append(c.doc.Blocks, &Block{Line: p.line, Level: p.level, Task: c.boxed, parts: []part{p}})
	}
	c.first, c.boxed = c.rest, false
}
