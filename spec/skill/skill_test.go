package skill_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"flowgate/spec/doc"
	"flowgate/spec/skill"
)

func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := doc.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestSkillsComeFromTheProjectTheUserAndEnabledPlugins(t *testing.T) {
	plugin := folderWith(t, map[string]string{"skills/plan/SKILL.md": "---\ndescription: >\n  Makes\n  plans\n---"})
	home := folderWith(t, map[string]string{
		".claude/skills/deploy/SKILL.md": "---\ndescription: Shadowed\n---",
		".claude/skills/notes/SKILL.md":  "No front matter",
		".claude/settings.json":          `{"enabledPlugins": {"on@m": true, "off@m": true}}`,
		".claude/plugins/installed_plugins.json": fmt.Sprintf(
			`{"version": 2, "plugins": {"on@m": [{"installPath": %[1]q}], "off@m": [{"installPath": %[1]q}], "idle@m": [{"installPath": %[1]q}]}}`, plugin),
	})
	root := folderWith(t, map[string]string{
		".claude/skills/ship/SKILL.md": "\uFEFF---\r\nname: deploy\r\ndescription: Ships it\r\n---\r\n",
		".agents/skills/lint/SKILL.md": "---\ndescription: Triggers: lint,\n  tidy\nother: x\n---",
		".claude/settings.local.json":  `{"enabledPlugins": {"off@m": false}}`,
	})
	var got []string
	for _, s := range skill.Discover(root, home, filepath.Join(home, ".claude")) {
		got = append(got, fmt.Sprintf("%s %s %s", s.Source, s.Name, s.Description))
	}
	want := []string{"project deploy Ships it", "project lint Triggers: lint, tidy", "user notes ", "plugin on:plan Makes plans"}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestTwoSharedTokensMatchBestFirst(t *testing.T) {
	skills := []skill.Skill{
		{Name: "one", Description: "Should be used for the release of it"},
		{Name: "release-notes", Description: "Writes them"},
		{Name: "slides", Description: "制作演示文稿"},
	}
	got := skill.Match(skills, "The release notes should be used for it: 做演示文稿")
	want := []skill.Matched{{Skill: skills[2], Keywords: []string{"演示", "示文", "文稿"}}, {Skill: skills[1], Keywords: []string{"release", "notes"}}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestEveryRealSkillHasItsDescription(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("FLOWGATE_TEST_DATA"), "corpus/other/skills/*.md"))
	if len(paths) == 0 {
		t.Skip("needs the corpus of real skills in $FLOWGATE_TEST_DATA")
	}
	files := map[string]string{}
	for _, path := range paths {
		text, err := doc.Read(path)
		if err != nil {
			t.Fatal(err)
		}
		files[".claude/skills/"+filepath.Base(path)+"/SKILL.md"] = string(text)
	}
	skills := skill.Discover(folderWith(t, files), "", "")
	if len(skills) != len(paths) {
		t.Errorf("found %d of %d", len(skills), len(paths))
	}
	for _, s := range skills {
		if len(s.Description) < 40 || strings.ContainsAny(s.Description[:1], `>|"'`) || strings.Contains(s.Description, "allowed-tools") {
			t.Errorf("%s: %q", s.Name, s.Description)
		}
	}
}
