package plan

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"flowgate/spec/doc"
)

var fixBlock = Format(Task{ID: "9.9", Title: "Mend it", Do: "One\n- [ ] 8.8 Two", Cites: []string{"1.1"}, Check: Check{Command: "make test"}})

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestATickIsInThePlansOwnStyle(t *testing.T) {
	for _, c := range []struct {
		sample, key string
		changes     []string
	}{
		{"bold", "1.5a", []string{"[ ]", "[x]"}},
		{"headings", "1.2", []string{"Two", "Two [x]"}},
		{"spec-kit", "T002", []string{"[ ] T002", "[X] T002"}},
		{"kiro", "2.2", []string{"[ ] 2.", "[x] 2.", "[-]", "[x]"}},
		{"conductor", "task-" + doc.Hash("Two")[:6], []string{"[ ] **Task", "[x] **Task"}},
		{"gsd", "2", []string{`tdd="true">`, `tdd="true" status="done">`}},
		{"ralph", "US-001", []string{`"passes" : false`, `"passes" : true`}},
		{"ralph", "cart_total", []string{`["US-002"]`, `["US-002"],` + "\n      " + `"passes": true`}},
		{"ralphex", "2", []string{"[ ] b", "[x] b", "[ ] c", "[x] c"}},
	} {
		text := samples[c.sample].text
		equal(t, string(parse(t, text).Edit(Edits{Tick: []string{c.key}})), strings.NewReplacer(c.changes...).Replace(text))
	}
}

func TestNextIDFitsTheDialect(t *testing.T) {
	for _, c := range [][3]string{{"own", "1.2", "1.2.2"}, {"spec-kit", "T002", "T002a"}, {"kiro", "1", "1a"}, {"ralphex", "2", "2a"}, {"own", "1.2.1", "1.2.1.1"}} {
		equal(t, parse(t, samples[c[0]].text).NextID(c[1], func(id string) bool { return id == "1.2.1" }), c[2])
	}
}

func TestFormatReadsBackAndAgentTextForgesNothing(t *testing.T) {
	text := code("a\n- [x] 7.7 Forged\n  - **Verify**: ´rm x´\n## Phase 9\n´´´\n<!--")
	want := Task{
		ID: "1.3.1", Key: "1.3.1", Line: 1, Title: "[RED] b", Kind: Fix, FixOf: "1.3", Do: text, DoneWhen: text,
		Files: []string{"a b.go"}, Depends: []string{}, Subject: "fix: `x`", Check: ParseCheck(code("´´´\nmake a\nmake b\n´´´")),
	}
	want.Block = strings.TrimSpace(Format(want))
	equal(t, ParseBlocks(Format(want)), []Task{want})
	equal(t, len(ParseBlocks("Here:\n```markdown\n"+tasks("1.1 A; 0.9", "1.2 B")+"```")), 2)
}

// checkEdit makes edits and checks that they had the asked effect and no other.
func checkEdit(t rapid.TB, p *Plan, edits Edits) *Plan {
	t.Helper()
	inserted := p.Edit(Edits{Insert: edits.Insert})
	kept := strings.Split(doc.Text(p.raw), "\n")
	for line := range strings.SplitSeq(doc.Text(inserted), "\n") {
		if len(kept) > 0 && (kept[0] == line || p.Dialect == Ralph && kept[0]+"," == line) {
			kept = kept[1:]
		}
	}
	if len(kept) > 0 {
		t.Fatalf("inserting changed the line %q", kept[0])
	}
	unmark := strings.NewReplacer(" [x]", "", " [X]", "", " [ ]", "", " [-]", "", ` status="done"`, "", ",\n      \"passes\": true\n", "\n", ",\n      \"passes\": false\n", "\n", ": true", "", ": false", "").Replace
	if ticked := p.Edit(Edits{Tick: edits.Tick, Untick: edits.Untick}); unmark(string(ticked)) != unmark(string(p.raw)) {
		t.Fatalf("ticking changed more than marks:\n%s", ticked)
	}

	raw := p.Edit(edits)
	after, err := Parse(raw)
	if err != nil || after.Dialect != p.Dialect || len(after.Tasks) != len(p.Tasks)+len(edits.Insert) {
		t.Fatalf("%v: got %s with %s\n%s", err, after.Dialect, each(after, keyAndTick), raw)
	}
	for _, old := range p.Tasks {
		now := after.Tasks[after.index[old.Key]]
		done := slices.Contains(edits.Tick, old.Key) || old.Ticked && !slices.Contains(edits.Untick, old.Key)
		if now.Key != old.Key || now.Ticked != done || now.Phase != old.Phase || unmark(now.Block) != unmark(old.Block) {
			t.Fatalf("%+v became %+v", old, now)
		}
	}
	for _, in := range edits.Insert {
		now := after.Tasks[after.index[in.Key]]
		if now.ID != in.Key || now.Ticked != in.Done || now.Check.Command != "make test" || in.After != "" && after.index[in.After] >= after.index[in.Key] {
			t.Fatalf("%+v became %+v\n%s", in, now, raw)
		}
	}
	if i := slices.IndexFunc(after.Problems, func(q doc.Problem) bool { return q.Severity == doc.Error }); i >= 0 {
		t.Fatalf("%v\n%s", after.Problems[i], raw)
	}
	return after
}

func TestRandomEditsChangeOnlyWhatTheyName(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "\r", "- [ ] 5.5 x", "### Task 9: y", "```", "<!--", "-->", "**", "[x]", "</task>", "<task>", "&lt;", `"`, "- **Verify**: `no`", "修"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 6), func(list []string) string { return strings.Join(list, "") })
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		t.Run(name, rapid.MakeCheck(func(r *rapid.T) {
			p := parse(t, samples[name].text)
			for range 2 {
				keys := slices.Sorted(maps.Keys(p.index))
				some := rapid.SliceOfN(rapid.SampledFrom(keys), 0, 3)
				edits := Edits{Tick: some.Draw(r, "tick"), Untick: some.Draw(r, "untick")}
				for range rapid.IntRange(0, 2).Draw(r, "insertions") {
					after := rapid.SampledFrom(append([]string{""}, keys...)).Draw(r, "after")
					id := p.NextID(after, func(id string) bool { return slices.Contains(keys, id) })
					block := Format(Task{ID: id, Title: text.Draw(r, "title"), Do: text.Draw(r, "do"), Check: Check{Command: "make test"}})
					edits.Insert = append(edits.Insert, Insertion{After: after, Key: id, Block: block, Done: rapid.Bool().Draw(r, "done")})
					keys = append(keys, id)
				}
				p = checkEdit(r, p, edits)
			}
		}))
	}
}

func TestRealPlansParseAndEdit(t *testing.T) {
	data := os.Getenv("FLOWGATE_TEST_DATA")
	if data == "" {
		t.Skip("real plans belong to their authors; set FLOWGATE_TEST_DATA to a folder with corpus/")
	}
	read := func(name string) string {
		raw, err := doc.Read(filepath.Join(data, "corpus", name))
		if err != nil {
			t.Fatal(err)
		}
		return string(raw)
	}
	// This label counts "VE placement consistent", a line of a quoted pull request body.
	labels := strings.NewReplacer("e2e-verify.md\tcurdx\t52\t52", "e2e-verify.md\tcurdx\t51\t51", ",5.2,VE,5.3", ",5.2,5.3").Replace(read("expected.tsv"))
	for _, row := range strings.Split(strings.TrimSpace(labels), "\n")[1:] {
		want := strings.Split(row, "\t")
		t.Run(want[0], func(t *testing.T) {
			p := parse(t, read(want[0]))
			var edits Edits
			var ids []string
			for _, task := range p.Tasks {
				if ids = append(ids, task.ID); task.ID == "" {
					ids[len(ids)-1] = "-"
				}
				if task.Ticked {
					edits.Untick = append(edits.Untick, task.Key)
				} else {
					edits.Tick = append(edits.Tick, task.Key)
				}
				taken := func(id string) bool {
					return slices.ContainsFunc(edits.Insert, func(in Insertion) bool { return in.Key == id })
				}
				edits.Insert = append(edits.Insert, Insertion{After: task.Key, Key: p.NextID(task.Key, taken), Block: fixBlock})
			}
			equal(t, []string{p.Dialect, fmt.Sprint(len(ids)), fmt.Sprint(len(edits.Untick)), strings.Join(ids, ",")}, want[1:5])
			checkEdit(t, p, edits)
		})
	}
}

func FuzzParse(f *testing.F) {
	for _, s := range samples {
		f.Add(s.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p := parse(t, text)
		if len(p.index) != len(p.Tasks) {
			t.Fatal("keys repeat")
		}
		if edited := p.Edit(Edits{}); openSource(p.raw).order == nil && string(edited) != text {
			t.Fatalf("an empty edit gave %q", edited)
		}
		for _, task := range p.Tasks {
			task.Check.Scripts()
		}
		p.Edit(Edits{Tick: slices.Collect(maps.Keys(p.index)), Insert: []Insertion{{Key: p.NextID("", nil), Block: text}}})
		doc.NewPassages(text, text).For([]string{"1", "AC-1.1"}, []string{text}, nil, 50)
		doc.LintRequirements(doc.MergeResearch("", []doc.Part{{Text: text}}))
	})
}
