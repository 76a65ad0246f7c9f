package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"flowgate/spec/doc"
)

// findStories reads the plan as JSON, and reports whether it is JSON. Only
// Ralph's prd.json has tasks: its user stories, in order of priority.
func (p *Plan) findStories(text string) bool {
	if start := strings.TrimSpace(text); strings.IndexAny(start, "{[") != 0 {
		return false
	}
	if broken, is := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(text), new(json.RawMessage))); is {
		if !strings.Contains(text, `"userStories"`) {
			return false
		}
		line := lineCounter(text)(int(broken.Offset)) + 1
		p.Dialect, p.Problems = Ralph, append(p.Problems, doc.Error.At(line, "this is not valid JSON: %v", broken))
		return true
	}
	stories := storiesIn(text)
	if !slices.ContainsFunc(stories, func(story gjson.Result) bool { return story.Get("passes").Exists() }) {
		return true
	}
	p.Dialect, p.Goal = Ralph, gjson.Get(text, "description").String()
	lineAt := lineCounter(text)
	for i, story := range stories {
		it := readStory(story)
		it.nth, it.start, it.end = i, lineAt(story.Index), lineAt(story.Index+len(story.Raw))+1
		if passes := story.Get("passes"); !story.IsObject() || passes.Type != gjson.Null && !passes.IsBool() {
			p.Problems = append(p.Problems, doc.Error.At(it.start+1, `this story must be an object whose "passes" is true or false, without quotes`))
		}
		it.ownEnd, p.items = it.end, append(p.items, it)
	}
	priorities := make([]float64, len(stories))
	for i, story := range stories {
		var err error
		if priorities[i], err = strconv.ParseFloat(story.Get("priority").String(), 64); err != nil {
			return true // they cannot all be compared, so the written order holds
		}
	}
	slices.SortStableFunc(p.items, func(a, b *item) int { return cmp.Compare(priorities[a.nth], priorities[b.nth]) })
	return true
}

// storiesIn returns the user stories, each with its offset in text.
func storiesIn(text string) (stories []gjson.Result) {
	if list := gjson.Get(text, "userStories"); list.IsArray() {
		list.ForEach(func(_, story gjson.Result) bool {
			stories = append(stories, story)
			return true
		})
	}
	return stories
}

func readStory(story gjson.Result) *item {
	it := &item{id: safeID(story.Get("id").String()), title: oneLine(story.Get("title").String()), done: story.Get("passes").Type == gjson.True}
	block := []string{oneLine(it.id + " " + it.title)}
	var texts [fieldCount][]string
	story.ForEach(func(key, value gjson.Result) bool {
		name, text := fieldNamed(key.Str), value.String()
		var entries []string
		for _, entry := range value.Array() {
			entries = append(entries, entry.String())
		}
		switch {
		case slices.Contains([]string{"id", "title", "priority", "passes"}, key.Str):
			return true
		case key.Str == "description" || key.Str == "notes":
			name = doField
		case name == dependsField && value.IsArray():
			it.depends = []string{}
			for _, id := range entries {
				it.depends = append(it.depends, safeID(id))
			}
		}
		if value.IsArray() && name == verifyField {
			text = strings.Join(entries, "\n")
		} else if value.IsArray() {
			text = strings.TrimPrefix(strings.Join(append([]string{""}, entries...), "\n- "), "\n")
		}
		if text != "" {
			texts[name], block = append(texts[name], text), append(block, key.Str+":\n"+text)
		}
		return true
	})
	for name, parts := range texts {
		it.fields.text[name] = joinLines(parts...)
	}
	if it.title == "" {
		it.title, _, _ = strings.Cut(it.fields.text[doField], "\n")
	}
	it.block = strings.Join(block, "\n\n")
	return it
}

func (p *Plan) editStories(text, eol string, ticks map[*item]bool, added map[*item][]Task) (splices []splice) {
	stories := storiesIn(text)
	for _, it := range p.items {
		if it.nth >= len(stories) || !stories[it.nth].IsObject() {
			continue
		}
		story := stories[it.nth]
		// The space after the opening brace tells how the file lays a story out.
		inner := story.Raw[1 : len(story.Raw)-1]
		gap, closing := inner[:len(inner)-len(strings.TrimLeft(inner, " \t\r\n"))], inner[len(strings.TrimRight(inner, " \t\r\n")):]
		end := story.Index + len(story.Raw)
		if done, changes := ticks[it]; changes {
			if passes := story.Get("passes"); passes.Exists() {
				splices = append(splices, splice{passes.Index, passes.Index + len(passes.Raw), strconv.FormatBool(done)})
			} else if member := gap + `"passes": true`; strings.TrimSpace(inner) == "" {
				splices = append(splices, splice{end - 1, end - 1, member})
			} else {
				splices = append(splices, splice{end - 1 - len(closing), end - 1 - len(closing), "," + member})
			}
		}
		for _, t := range added[it] {
			members := strings.Join(storyMembers(t, story.Get("priority").Raw), ","+gap)
			splices = append(splices, splice{end, end, "," + eol + marginAt(text, story.Index) + "{" + gap + members + closing + "}"})
		}
	}
	return splices
}

// storyMembers writes a task as a story. It takes the priority of the story that
// it follows, so that it also runs right after it.
func storyMembers(t Task, priority string) []string {
	members := []string{member("id", t.ID), member("title", taggedTitle(t)), member("description", t.Do)}
	members = append(members, member("acceptanceCriteria", strings.FieldsFunc(t.DoneWhen, func(r rune) bool { return r == '\n' })))
	for _, field := range [][2]string{{"files", codeList(t.Files)}, {"verify", checkText(t)}, {"commit", commitText(t)}, {"requirements", strings.Join(t.Cites, ", ")}} {
		if field[1] != "" {
			members = append(members, member(field[0], field[1]))
		}
	}
	if t.Depends != nil {
		members = append(members, member("dependsOn", t.Depends))
	}
	if priority != "" {
		members = append(members, `"priority": `+priority)
	}
	return append(members, member("passes", t.Ticked), member("notes", ""))
}

func member[T string | []string | bool](name string, value T) string {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // these types always encode
	return `"` + name + `": ` + strings.TrimSpace(b.String())
}
