package markdown

import (
	"strings"
	"sync"

	glamour "github.com/charmbracelet/glamour/ansi"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	gtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// inlines knows only the markup that glamour can draw without losing text.
// HTML is not among it, so Vec<T> and <!-- comments --> are plain words.
var inlines = sync.OnceValue(func() parser.Parser {
	return parser.NewParser(
		parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 1),
			util.Prioritized(parser.NewLinkParser(), 2),
			util.Prioritized(parser.NewEmphasisParser(), 3),
		),
	)
})

// renderProse styles one run of prose. It does not wrap: glamour cannot break Chinese.
func renderProse(prose string, options glamour.Options) string {
	// Glamour decodes entities, and &#27; would become a real escape.
	source := []byte(strings.ReplaceAll(prose, "&", "&amp;"))
	tree := inlines().Parse(gtext.NewReader(source))
	source = expandLinks(tree, source)
	var out strings.Builder
	r := renderer.NewRenderer(renderer.WithNodeRenderers(util.Prioritized(glamour.NewRenderer(options), 1)))
	if err := r.Render(&out, source, tree); err != nil {
		return prose
	}
	return strings.TrimRight(out.String(), "\n")
}

// expandLinks writes each link's target and title after it as text, since
// glamour leaves out titles, anchors and any target that is no valid URL.
func expandLinks(parent ast.Node, source []byte) []byte {
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		source = expandLinks(node, source)
		var target string
		switch n := node.(type) {
		case *ast.Link:
			target = string(n.Destination) + " " + string(n.Title)
		case *ast.Image:
			target = "image " + string(n.Destination) + " " + string(n.Title)
		default:
			continue
		}
		link := ast.NewLink()
		link.Destination = []byte("#")
		for node.HasChildren() {
			link.AppendChild(link, node.FirstChild())
		}
		start := len(source)
		source = append(source, " ("+strings.TrimSpace(target)+")"...)
		parent.ReplaceChild(parent, node, link)
		parent.InsertAfter(parent, link, ast.NewTextSegment(gtext.NewSegment(start, len(source))))
		node = link
	}
	return source
}
