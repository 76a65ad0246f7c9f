package excerpt_test

import (
	"testing"

	"flowgate/spec/card/excerpt"
)

func TestExcerptsAreFencedAndCutToTheirLimit(t *testing.T) {
	items := []string{"one", "two\nlines", "three", "four"}
	for _, c := range []struct{ name, got, want string }{
		{"a fence outlasts those inside", excerpt.Block("````\nx\n"), "`````\n````\nx\n`````"},
		{"a span is one line", excerpt.Span("a`\r\nb"), "`` a` b ``"},
		{"what fits is whole", excerpt.Head(3, "see x", "abc"), "```\nabc\n```"},
		{"a cut keeps characters whole", excerpt.Head(4, "see x", "修复登录"), "```\n修\n```\n(Cut: 9 more bytes; see x.)"},
		{"output keeps both ends", excerpt.Ends(10, "", "一二三四五六"), "```\n一\n[…]\n五六\n```\n(Cut: 9 bytes in the middle.)"},
		{"output loses its colours before it is cut", excerpt.Ends(4, "", "\x1b[31mFAIL\x1b[0m"), "```\nFAIL\n```"},
		{"the first items", excerpt.First(20, "", items), "```\n- one\n- two\n  lines\n```\n(Cut: 2 more.)"},
		{"the last items, in order", excerpt.Last(20, "", items), "```\n- three\n- four\n```\n(Cut: 2 earlier.)"},
		{"a long item leaves room", excerpt.First(26, "", []string{"abcdefghijklmnopqrstuvwxyz", "z"}), "```\n- abcdefghijklm [cut]\n- z\n```"},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, c.got, c.want)
		}
	}
}
