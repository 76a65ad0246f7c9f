package text_test

import (
	"flag"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"

	"flowgate/ui/text"
)

func TestCleanLeavesOnlyText(t *testing.T) {
	for in, want := range map[string]string{
		"plain 中文 👩‍💻":                      "plain 中文 👩‍💻",
		"\x1b[31mred\x1b[0m\x1b[2J":         "red",
		"a\x1b]0;title\ab\x1b]52;c;x\x1b\\": "ab",
		"open \x1b]0;never closed\nnext":    "open \nnext",
		"bell\a back\b del\x7f nul\x00":     "bell back del nul",
		"c1 \u009b2J \u0085":                "c1 2J ",
		"bidi \u202eabc\u2066\u200f":        "bidi abc",
		"bad \xff\x9b byte":                 "bad \uFFFD byte",
		"one\r\ntwo\rthree":                 "one\ntwo\nthree",
		"\ta\t中\tb":                         "    a   中  b",
		"✜ 码\t.":                            "✜ 码    .",
	} {
		if got := text.Clean(in); got != want {
			t.Errorf("Clean(%q) = %q, want %q", in, got, want)
		}
	}
}

func FuzzClean(f *testing.F) {
	f.Add("\x1b\x1b[[2J\x1b]0;中\u009c\xc2\x1b[m\x9b\t\u202e")
	f.Fuzz(func(t *testing.T, s string) {
		clean := text.Clean(s)
		unsafe := func(r rune) bool { return r != '\n' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if !utf8.ValidString(clean) || strings.ContainsFunc(clean, unsafe) {
			t.Fatalf("Clean(%q) = %q", s, clean)
		}
	})
}

func TestWrapBreaksWhereAReaderWould(t *testing.T) {
	for in, want := range map[string][]string{
		"keep whole words here":        {"keep whole", "words here"},
		"刷新令牌在使用后轮换":                   {"刷新令牌在", "使用后轮换"},
		"刷新令牌在，使用":                     {"刷新令牌", "在，使用"},
		"  indented_and_long":          {"  indented", "_and_long"},
		"a\n\nb":                       {"a", "", "b"},
		"\x1b[1mbold goes on\x1b[0m x": {"\x1b[1mbold goes\x1b[0m", "\x1b[1mon\x1b[0m x"},
	} {
		if got := text.Wrap(in, 10); !slices.Equal(got, want) {
			t.Errorf("Wrap(%q) = %q, want %q", in, got, want)
		}
	}
}

func TestFittingKeepsToTheWidthAndWrappingLosesNothing(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	pieces := rapid.SampledFrom([]string{"a", "word", " ", "中", "，", "🙂", "👩‍💻", "e\u0301", "❤️", "\x1b[1m", "\x1b[0m"})
	rapid.Check(t, func(t *rapid.T) {
		line, width := strings.Join(rapid.SliceOf(pieces).Draw(t, "line"), ""), rapid.IntRange(2, 20).Draw(t, "width")
		if text.Width(text.Fit(line, width)) != width || text.Width(text.Spread(line, "右", width)) != width {
			t.Fatalf("%q does not fit %d", line, width)
		}
		rows := text.Wrap(line, width)
		if slices.ContainsFunc(rows, func(row string) bool { return text.Width(row) > width }) {
			t.Fatalf("too wide: %q", rows)
		}
		ink := func(s string) string { return strings.ReplaceAll(ansi.Strip(s), " ", "") }
		if ink(strings.Join(rows, "")) != ink(line) {
			t.Fatalf("lost text: %q", rows)
		}
	})
}

func TestNumbersReadShort(t *testing.T) {
	got := []string{
		text.Duration(-time.Second), text.Duration(185 * time.Second), text.Duration(18 * time.Minute), text.Duration(125 * time.Minute),
		text.Took(1800 * time.Millisecond), text.Ago(72 * time.Hour), text.Money(20), text.Money(3.119),
		text.Count(12345), text.Count(999_999), text.Plural(1, "fix"), text.Plural(2, "fix"), text.Plural(2, "entry"),
	}
	if want := "0s|3m05s|18m|2h05m|1.8s|3d ago|$20|$3.12|12.3k|1.0M|1 fix|2 fixes|2 entries"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func TestAStyleRightAfterABreakLeavesNoSpaceBeyondTheWidth(t *testing.T) {
	if rows := text.Wrap("abcd \x1b[1mefgh\x1b[0m", 4); len(rows) != 2 || text.Width(rows[0]) != 4 || rows[1] != "\x1b[1mefgh\x1b[0m" {
		t.Errorf("got %q", rows)
	}
}
