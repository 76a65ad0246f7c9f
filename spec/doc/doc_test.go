package doc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"syscall"
	"testing"
)

func TestReadRefusesWhatIsNoDocument(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	must(t, Write(at("big"), nil))
	must(t, os.Truncate(at("big"), MaxSize+1))
	must(t, Write(at("png"), []byte("\x89PNG\x00")))
	must(t, syscall.Mkfifo(at("fifo"), 0o600))
	for name, want := range map[string]string{"big": "8 MiB", "png": "binary", "fifo": "not a regular file", ".": "directory"} {
		if _, err := Read(at(name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", name, err, want)
		}
	}
	_, err := Read(at("missing"))
	equal(t, errors.Is(err, fs.ErrNotExist), true)
}

func TestTextIsTheSameHoweverItWasSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.md")
	for _, saved := range []string{"a\nb", "\xef\xbb\xbfa\r\nb", "a\rb", "\xff\xfea\x00\r\x00\n\x00b\x00", "\xfe\xff\x00a\x00\n\x00b"} {
		must(t, Write(path, []byte(saved)))
		raw, err := Read(path)
		must(t, err)
		equal(t, string(raw), saved)
		equal(t, Hash(Text(raw)), Hash("a\nb"))
	}
}

func TestWriteKeepsTheModeAndTheSymlink(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "new", "a.md"), filepath.Join(dir, "link.md")
	must(t, os.Symlink("new/a.md", link))
	must(t, Write(link, []byte("one")))
	must(t, os.Chmod(file, 0o600))
	must(t, Write(link, []byte("two")))
	raw, err := Read(file)
	must(t, err)
	equal(t, string(raw), "two")
	info, err := os.Stat(file)
	must(t, err)
	equal(t, info.Mode(), 0o600)
}

func TestSectionsIgnoreHeadingsInCodeAndComments(t *testing.T) {
	body := "````md\n```\n# no\n```\n````\n<!--\n# no\n-->\n#hashtag"
	equal(t, Sections("intro\n# One #\n"+body+"\n## C#\n"), []Section{{0, "", "intro", 1}, {1, "One", body, 2}, {2, "C#", "", 12}})
}

const requirements = `# Requirements
### US-1: Sign in
As a user I sign in.
- [ ] AC-1.1: A right password
  opens the app
- **AC-1.2**：A wrong one doesn't
## Functional
| FR-1 | Hash passwords |
| FR-10 | Lock out |
### Requirement 2
#### Acceptance Criteria
1. WHEN idle THEN sign out
## Traceability
| AC-1.1 | FR-1 |
1. Not a criterion
`

const design = "# Design\n## Hasher\nMeets FR-1.\n## Session store\nA map.\n### Expiry\nHourly.\n## Routes\nIn `web/routes.go`.\n"

func TestCriteriaInOurFormAndKiros(t *testing.T) {
	equal(t, Criteria(requirements), []Criterion{{"AC-1.1", "A right password opens the app"}, {"AC-1.2", "A wrong one doesn't"}, {"2.1", "WHEN idle THEN sign out"}})
}

func TestPassagesAreWhatATaskCites(t *testing.T) {
	p := NewPassages(requirements, design)
	equal(t, p.For([]string{"FR-001", "2.1"}, nil, nil, 999), "| FR-1 | Hash passwords |\n\n1. WHEN idle THEN sign out\n\n### Hasher\n\nMeets FR-1.")
	equal(t, p.For(nil, []string{"session store"}, []string{"web/routes.go"}, 999), "### Session store\n\nA map.\n\n### Expiry\n\nHourly.\n\n### Routes\n\nIn `web/routes.go`.")
	equal(t, strings.Count(p.For([]string{"US1", "AC-1.1"}, nil, nil, 999), "A right password"), 1)
	for budget := range 200 {
		if got := p.For([]string{"US1", "FR-1"}, []string{"Routes"}, nil, budget); len(got) > budget {
			t.Fatalf("%d bytes for a budget of %d", len(got), budget)
		}
	}
}

func TestMergedResearchLosesNothing(t *testing.T) {
	merged := MergeResearch("login", []Part{
		{Topic: "code", Text: "stray\n## 1. Executive summary\nfirst\n## Odd\nodd text\n## Sources\n```\nunclosed"},
		{Topic: "web", Text: "# Research: web\n# Executive Summary\nsecond\n## Detail\nthird"},
		{Topic: "tools", Missing: true},
	})
	equal(t, Summary(merged), "first\n\nsecond\n\n### Detail\n\nthird")
	for _, want := range []string{"stray", "### Odd\n\nodd text", "unclosed\n```", "Missing: the research on tools"} {
		if !strings.Contains(merged, want) {
			t.Errorf("no %q in\n%s", want, merged)
		}
	}
	equal(t, LintResearch(merged), nil)
}

func TestQualityCommandsCheckAndEnd(t *testing.T) {
	research := strings.ReplaceAll(`## Quality Commands
| Lint | 'npm run lint' | 'package.json' |
| Test | 'go test -run Start ./...' | |
| Types | Not found | 'npm run typecheck' |
| Dev | 'npx vite' | |
| Format | 'gofmt -w .' | |
- 'cargo fmt --check'
- 'cargo fmt'
- 'npm run test:watch'
- 'eslint . --fix'
- 'npm run dev'
- 'package.json' has no more
| E2E | 'cypress open' |
- 'make e2e' (not found)
- './check.sh'
- 'pytest'
## Sources
- 'make other'`, "'", "`")
	equal(t, QualityCommands(research), []string{"npm run lint", "go test -run Start ./...", "cargo fmt --check", "./check.sh", "pytest"})
}

func TestAQualityCommandIsKeptWhateverItsFoldersAndOptionsAreCalled(t *testing.T) {
	for _, command := range []string{
		"cd server && npm test", "go test ./cmd/server", "npm test --prefix ui", "npm test -w api", "cargo test --release",
		"pytest tests/migrate", ".venv/bin/pytest -q", "(cd web && npm run test:server)", "npm test -- --watchAll=false", "vitest",
	} {
		equal(t, QualityCommands("## Quality Commands\n| Test | `"+command+"` | CI |"), []string{command})
	}
}

func TestLintErrsOnlyOnWhatIsUnusable(t *testing.T) {
	equal(t, LintRequirements(requirements), nil)
	for text, want := range map[string]Problem{
		" \n":                               Error.At(1, "empty"),
		"- AC-1.1: a\n- AC-1.1: b":          Error.At(2, "line 1"),
		"- AC-1.1: a\n```\nb":               Error.At(2, "never closed"),
		"A TODO list app":                   Warning.At(1, "no acceptance criteria"),
		"- AC-1.1: `TODO:`\n- FR-1: is TBD": Warning.At(2, "placeholder"),
	} {
		got := LintRequirements(text)
		if len(got) != 1 || got[0].Line != want.Line || got[0].Severity != want.Severity || !strings.Contains(got[0].Message, want.Message) {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
	equal(t, LintDesign(design, requirements), []Problem{Warning.At(1, "the design does not mention FR-10; say where each is met")})
}

// equal fails the test unless two values are deeply equal.
func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

// must ends the test at an error.
func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
