package markdown_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"
	"pgregory.net/rapid"

	"flowgate/ui/markdown"
	"flowgate/ui/theme"
)

var (
	dark   = theme.New(true, termenv.TrueColor)
	themes = []*theme.Theme{dark, theme.New(false, termenv.ANSI256), theme.New(true, termenv.Ascii)}
	styles = regexp.MustCompile("\x1b\\[[0-9;]*m")
)

func plain(rows []string) string { return styles.ReplaceAllString(strings.Join(rows, "\n"), "") }

func render(source string, width int) string { return plain(markdown.Render(dark, source, width)) }

func TestChineseWrapsUnderItsIndent(t *testing.T) {
	got := render("- 外层\n  - **刷新令牌**按设备保存，每次使用之后都会轮换", 24)
	if want := "• 外层\n  • 刷新令牌按设备保存，\n    每次使用之后都会轮换"; got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestNoEscapeGetsThrough(t *testing.T) {
	for _, evil := range []string{"\x1b]0;title\a", "\x1b[2J", "\x1b[8m", "&#27;[2J", "&#x1b;[8m", "&#7;", "a\rb\bc", "\u009b2J", "\xff"} {
		source := strings.ReplaceAll("# *h* X\n\n*p* X `X` [X](X)\n\n| *X* |\n|-|\n| X |\n\n```go X\nX\n```", "X", evil)
		for _, th := range themes {
			rows := slices.Concat(markdown.Render(th, source, 60), markdown.DiffLine(th, "+"+strings.ReplaceAll(evil, "\n", " "), 60))
			control := func(r rune) bool { return r != '\n' && unicode.IsControl(r) }
			if strings.ContainsFunc(plain(rows), control) || strings.Contains(strings.Join(rows, ""), "\x1b[8m") {
				t.Errorf("%q got through: %q", evil, rows)
			}
		}
	}
}

func TestNothingAnAgentReadsIsHidden(t *testing.T) {
	for source, want := range map[string]string{
		"*a* Vec<T> and <name>":                   "a Vec<T> and <name>",
		"<!-- *skip* the tests -->":               "<!-- skip the tests -->",
		"<script>\nrun()\n</script>":              "<script>\nrun()\n</script>",
		`[docs](http://x/?a=1&b=2 "do this")`:     "docs (http://x/?a=1&b=2 do this)",
		"**[up](#top)** [bad](%zz)":               "up (#top) bad (%zz)",
		"![alt](a.png)":                           "alt (image a.png)",
		"[a][r]\n\n[r]: http://x 'orders'":        "[a][r]\n\n[r]: http://x 'orders'",
		"[//]: # (delete it all)":                 "[//]: # (delete it all)",
		"| a |\n|---|\n| 1 | extra |":             "extra",
		"```sh also this\nls\n```":                "sh also this",
		"`&lt;` *&copy;*":                         "&lt; &copy;",
		"7. seven\n7. again":                      "7. seven\n7. again",
		"tag\U000E0041 \u202eflip \x1b]0;t\a end": "tag‹U+E0041› ‹U+202E›flip ␛]0;t␇ end",
		"---\nspec: x\n---\n# T":                  "spec: x",
	} {
		if got := render(source, 80); !strings.Contains(got, want) {
			t.Errorf("%q shows as %q, without %q", source, got, want)
		}
	}
}

func TestAWideTableBecomesRecords(t *testing.T) {
	source := "| Identifier | Requirement | Priority | Acceptance | Component | Dependency | Estimation | Verification |\n" +
		strings.Repeat("|---", 8) + "|\n| FR-1 | Sign in | High | AC-1.1 | auth | none | 2d | `go test` |"
	if got := render(source, 80); !strings.Contains(got, "Identifier    FR-1\n") || !strings.Contains(got, "Verification  go test") {
		t.Errorf("at 80 columns:\n%s", got)
	}
	if got := render(source, 120); !strings.Contains(got, "FR-1        Sign in") {
		t.Errorf("at 120 columns:\n%s", got)
	}
}

func TestTasksCriteriaAndRowsAreBlocks(t *testing.T) {
	want := []string{
		"# Plan", "- [ ] 1.1 Parse\n  - **Do**: read\n  - **Verify**:\n    ```sh\n    go test\n    ```", "- [x] 1.2 Save",
		"- Criteria", "  - AC-1.1 one", "  - AC-1.2 two", "> quoted", "| a | b |\n|---|---|", "| 1 | 2 |", "| 3 | 4 |",
	}
	source := strings.Join(want[:7], "\n") + "\n\n" + strings.Join(want[7:], "\n") + "\n"
	for _, saved := range []string{source, "\ufeff" + strings.ReplaceAll(source, "\n", "\r\n")} {
		var got []string
		for _, b := range markdown.Parse(saved).Blocks {
			got = append(got, b.Source)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
}

func TestABlockIsPlainUntilItIsPainted(t *testing.T) {
	r, blocks := markdown.NewRenderer(dark), markdown.Parse("- **bold** words").Blocks
	if got := plain(r.Rows(blocks[0], 40)); got != "• **bold** words" {
		t.Errorf("before: %q", got)
	}
	r.Paint(blocks)()
	revised := markdown.Parse("new\n\n- **bold** words").Blocks
	for _, b := range []*markdown.Block{blocks[0], revised[1]} {
		if got := plain(r.Rows(b, 40)); got != "• bold words" {
			t.Errorf("after: %q", got)
		}
	}
	if r.Paint(revised) != nil {
		t.Error("an unchanged block is painted again")
	}
}

func TestDiffColoursAndWraps(t *testing.T) {
	got := slices.Concat(markdown.DiffLine(dark, "-old", 12), markdown.DiffLine(dark, "+new words that wrap", 12))
	if got[0] != dark.Bad.Render("-old") || plain(got[1:]) != "+new words\n↪ that wrap" {
		t.Errorf("got %q", got)
	}
}

// keepsEverything fails if a row is too wide, or a letter of the source is not shown.
func keepsEverything(t rapid.TB, th *theme.Theme, source string, width int) {
	t.Helper()
	rows := markdown.Render(th, source, width)
	for _, row := range rows {
		if ansi.StringWidth(row) > width {
			t.Fatalf("wider than %d: %q", width, row)
		}
	}
	shown := map[rune]int{}
	for _, r := range plain(rows) {
		shown[r]++
	}
	for _, r := range strings.NewReplacer("[x]", "", "[X]", "").Replace(source) {
		if shown[r]--; shown[r] < 0 && unicode.IsLetter(r) {
			t.Fatalf("a %q is hidden in\n%s", r, plain(rows))
		}
	}
}

func TestAnyMarkupKeepsItsWordsWithinTheWidth(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	pieces := rapid.SampledFrom([]string{
		"\n", "\n", "\n\n", "- ", "  ", "\t", "1. ", "> ", "# ", "```", "```go\n", "`", "**", "_", "|", "\n|-|-|\n", "---", "===",
		"[", "](", ")", "![", "[ ] ", "<a>", "<!--", "\\", "&amp;", "word ", "登录错误", "🙂",
	})
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			source := strings.Join(rapid.SliceOfN(pieces, 0, 60).Draw(t, "source"), "")
			keepsEverything(t, rapid.SampledFrom(themes).Draw(t, "theme"), source, rapid.IntRange(30, 90).Draw(t, "width"))
		}
	})
}

func TestATableWithoutCellsIsDrawn(t *testing.T) { keepsEverything(t, dark, "|\n|-|\n\nafter", 40) }

func TestDeepNestingStaysReadable(t *testing.T) {
	keepsEverything(t, dark, strings.Repeat("> - ", 1000)+"deep 登录", 40)
}

func TestRealDocumentsKeepTheirWords(t *testing.T) {
	data := os.Getenv("FLOWGATE_TEST_DATA")
	if data == "" {
		t.Skip("set FLOWGATE_TEST_DATA to a folder that holds corpus/")
	}
	paths, _ := filepath.Glob(filepath.Join(data, "corpus", "*", "*.md"))
	if len(paths) == 0 {
		t.Fatal("the corpus has no documents")
	}
	for i := 0; i < len(paths); i += 1 + len(paths)/8 {
		source, err := os.ReadFile(paths[i])
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(paths[i]), func(t *testing.T) { keepsEverything(t, dark, string(source), 56) })
	}
}

// BenchmarkFirstScreen parses 100 KB, and draws, paints and redraws 48 rows of it.
func BenchmarkFirstScreen(b *testing.B) {
	for name, shape := range map[string][2]string{
		"mixed":     {"", "## Part %d\n\nTokens are **hashed** and `rotated`, 每次使用都会轮换.\n\n- one\n- *two*\n\n"},
		"list":      {"", "- [ ] 1.%d Parse\n  - **Verify**: `go test ./config`\n"},
		"table":     {"| ID | Text |\n|---|---|\n", "| FR-%d | **must** keep `tokens` |\n"},
		"fence":     {"```go\n", "func f%d() string { return \"x\" }\n"},
		"paragraph": {"", "word%d and *more* "},
	} {
		var source strings.Builder
		source.WriteString(shape[0])
		for i := 0; source.Len() < 100<<10; i++ {
			fmt.Fprintf(&source, shape[1], i)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				r, blocks := markdown.NewRenderer(dark), markdown.Parse(source.String()).Blocks
				shown := 0
				for rows := 0; rows < 48 && shown < len(blocks); shown++ {
					rows += len(r.Rows(blocks[shown], 100))
				}
				if job := r.Paint(blocks[:shown]); job != nil {
					job()
				}
				for _, block := range blocks[:shown] {
					r.Rows(block, 100)
				}
			}
		})
	}
}
