// Package skill finds the SKILL.md files that agents can use, and matches them to a goal.
package skill

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"flowgate/spec/doc"
	"flowgate/spec/words"
)

// Source is where a skill is installed.
type Source string

// The places that hold skills.
const (
	Project Source = "project"
	User    Source = "user"
	Plugin  Source = "plugin"
)

// Skill is one SKILL.md. A plugin's skill is named plugin:skill.
type Skill struct {
	Name        string
	Description string
	Path        string
	Source      Source
	Manual      bool // only a person may invoke it
}

// Discover returns the skills of the project at root, of the user at home, and of
// the user's enabled plugins. claudeDir is Claude Code's own folder, usually
// home/.claude. Of two skills with one name the first is kept. One that can't be
// read is left out.
func Discover(root, home, claudeDir string) []Skill {
	skills := slices.Concat(
		inFolder(below(root, ".claude/skills"), Project), inFolder(below(root, ".agents/skills"), Project), inFolder(below(root, ".gemini/skills"), Project),
		inFolder(below(claudeDir, "skills"), User), inFolder(below(home, ".agents/skills"), User), inFolder(below(home, ".gemini/skills"), User))
	for _, p := range enabledPlugins(below(root, ".claude"), claudeDir) {
		for _, s := range inFolder(filepath.Join(p.path, "skills"), Plugin) {
			s.Name = p.name + ":" + s.Name
			skills = append(skills, s)
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(skills, func(s Skill) bool {
		repeat := seen[s.Name]
		seen[s.Name] = true
		return repeat
	})
}

// below returns a path in dir, or nothing if dir is not known.
func below(dir, path string) string {
	if !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Join(dir, path)
}

func inFolder(dir string, source Source) []Skill {
	folders, _ := os.ReadDir(dir)
	var skills []Skill
	for _, folder := range folders {
		path := filepath.Join(dir, folder.Name(), "SKILL.md")
		raw, err := doc.Read(path)
		if err != nil {
			continue
		}
		frontMatter, _, _ := doc.SplitFrontMatter(doc.Text(raw))
		name, description := describe(frontMatter)
		manual := plainValue(frontMatter, "disable-model-invocation") == "true"
		skills = append(skills, Skill{oneLine(cmp.Or(name, folder.Name())), oneLine(description), path, source, manual})
	}
	return skills
}

// describe reads front matter. Agent programs accept some that isn't YAML,
// mostly for a colon in the description, so we do too.
func describe(frontMatter string) (name, description string) {
	var fields struct{ Name, Description string }
	if yaml.Unmarshal([]byte(frontMatter), &fields) == nil {
		return fields.Name, fields.Description
	}
	return plainValue(frontMatter, "name"), plainValue(frontMatter, "description")
}

// plainValue returns the text after "key:", with the indented lines that follow it.
func plainValue(frontMatter, key string) string {
	_, rest, _ := strings.Cut("\n"+frontMatter, "\n"+key+":")
	end := 0
	for line := range strings.Lines(rest) {
		if end > 0 && !strings.ContainsAny(line[:1], " \t\r\n") {
			break
		}
		end += len(line)
	}
	return strings.Trim(strings.TrimLeft(rest[:end], " \t|>-"), "\"' \t\r\n")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// Matched is a skill, with the words that it shares with a text.
type Matched struct {
	Skill    Skill
	Keywords []string
}

// Match returns the skills whose name and description share two or more tokens
// with text, those that share most first.
func Match(skills []Skill, text string) []Matched {
	tokens := words.Tokens(text)
	var matches []Matched
	for _, s := range skills {
		if shared := words.Shared(tokens, words.Tokens(s.Name+" "+s.Description)); len(shared) >= 2 {
			matches = append(matches, Matched{s, shared})
		}
	}
	slices.SortStableFunc(matches, func(a, b Matched) int { return len(b.Keywords) - len(a.Keywords) })
	return matches
}
