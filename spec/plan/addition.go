package plan

import (
	"fmt"
	"slices"
	"strings"

	"flowgate/spec/doc"
)

// Addition is what a planner or a person supplies for a task whose plan does not
// say it. Each field is text as a plan would have it, and empty if it is not supplied.
type Addition struct {
	Task     string   `json:"task"` // the task's key
	Files    string   `json:"files,omitzero"`
	Depends  string   `json:"depends,omitzero"`
	Verify   string   `json:"verify,omitzero"`
	Kind     string   `json:"kind,omitzero"`
	Criteria []string `json:"criteria,omitzero"`
}

// Field names a part of an addition, or one of the project's commands.
type Field string

// The fields of a task's addition.
const (
	AddedFiles    Field = "files"
	AddedDepends  Field = "depends"
	AddedVerify   Field = "verify"
	AddedKind     Field = "kind"
	AddedCriteria Field = "criteria"
)

// The commands that can be supplied for the whole project.
const (
	AddedSetup   Field = "setup"
	AddedBuild   Field = "build"
	AddedQuality Field = "quality"
)

// Line is one field and its value. Criteria and quality commands are one to a line of Value.
type Line struct {
	Field Field
	Value string
}

// Lines returns the fields that are supplied.
func (a Addition) Lines() []Line {
	all := []Line{
		{AddedKind, a.Kind}, {AddedFiles, a.Files}, {AddedDepends, a.Depends},
		{AddedVerify, a.Verify}, {AddedCriteria, strings.Join(a.Criteria, "\n")},
	}
	return slices.DeleteFunc(all, func(l Line) bool { return l.Value == "" })
}

// Set replaces a field. An empty value drops it.
func (a *Addition) Set(field Field, value string) error {
	switch value = strings.TrimSpace(value); field {
	case AddedFiles:
		a.Files = value
	case AddedDepends:
		a.Depends = value
	case AddedVerify:
		a.Verify = value
	case AddedKind:
		a.Kind = value
	case AddedCriteria:
		a.Criteria = NonBlankLines(value)
	default:
		return fmt.Errorf("a task has no field %q; use files, depends, verify, kind or criteria", field)
	}
	return nil
}

// NonBlankLines splits a text into its lines, without the space around them.
func NonBlankLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// SameContract reports whether two additions, which may be nil, ask the same of
// a task's work. Files and Depends only decide when it runs.
func (a *Addition) SameContract(other *Addition) bool {
	var x, y Addition
	if a != nil {
		x = *a
	}
	if other != nil {
		y = *other
	}
	return x.Verify == y.Verify && x.Kind == y.Kind && slices.Equal(x.Criteria, y.Criteria)
}

// Fingerprint changes whenever a task's key or text does.
func (t *Task) Fingerprint() string { return t.Key + "@" + doc.Hash(t.Block)[:12] }

// AsCode marks a command as code, unless it is marked already.
func AsCode(command string) string {
	if command = strings.TrimSpace(command); strings.HasPrefix(command, "`") {
		return command
	}
	return codeBlock(command)
}

// Completion is a planner's answer to the request to complete a plan.
type Completion struct {
	Commands []Line // AddedSetup, AddedBuild and AddedQuality, as written
	Tasks    []Addition
}

var (
	completionLabel = doc.Pattern(`(?i)^[*_]*(task|setup|set-up|build|quality|files|depends(?: on)?|verify|kind|criteria)[*_]*\s*[:：](?:\*\*(?:\s|$))?`)
	taskKey         = doc.Pattern("^[`*]*([^\\s`*]*[^\\s`*:.,])")
)

// ParseCompletion reads a planner's answer. It never fails: a line that it does
// not understand is left out. Plan.Complete judges the values.
func ParseCompletion(text string) Completion {
	lines, _ := doc.Lines(doc.Text([]byte(text)))
	if c := readCompletion(lines); len(c.Commands)+len(c.Tasks) > 0 {
		return c
	}
	return readCompletion(insideFences(lines))
}

func readCompletion(lines []doc.Line) (c Completion) {
	var task *Addition
	inCriterion := false
	for len(lines) > 0 {
		line := lines[0]
		lines = lines[1:]
		text, listed := line.Item()
		if level, title := line.Heading(); level > 0 {
			text = title
		}
		label := completionLabel().FindStringSubmatch(text)
		switch {
		case line.Kind != doc.Prose || text == "":
			inCriterion = false
		case label != nil && (!listed || !isCriterion(label[1], text[len(label[0]):])):
			inCriterion = false
			field := Field(strings.TrimSuffix(strings.ReplaceAll(strings.ToLower(label[1]), "-", ""), " on"))
			value := strings.TrimSpace(text[len(label[0]):])
			if value == "" {
				value, lines = valueBelow(field, lines)
			}
			switch {
			case field == "task":
				c.Tasks = append(c.Tasks, Addition{})
				if task = &c.Tasks[len(c.Tasks)-1]; taskKey().MatchString(value) {
					task.Task = taskKey().FindStringSubmatch(value)[1]
				}
			case field == AddedSetup || field == AddedBuild || field == AddedQuality:
				c.Commands = append(c.Commands, Line{field, value})
			case task != nil:
				_ = task.Set(field, value) // the pattern admits no other field
			}
		case task == nil:
		case listed:
			task.Criteria, inCriterion = append(task.Criteria, text), true
		case inCriterion && line.Indent > 0:
			task.Criteria[len(task.Criteria)-1] += " " + text
		}
	}
	return c
}

// isCriterion tells a list item that only begins like a label, such as
// "- Build: the bundle has no test code", from a field that is written as a list item.
func isCriterion(label, value string) bool {
	return slices.Contains([]string{"setup", "set-up", "build", "quality"}, strings.ToLower(label)) && ParseCheck(value).Command == ""
}

// valueBelow reads the code block under a label, or its indented list of files.
func valueBelow(field Field, lines []doc.Line) (value string, rest []doc.Line) {
	if len(lines) > 0 && lines[0].Kind == doc.Fence {
		end := 2 + slices.IndexFunc(lines[1:], func(l doc.Line) bool { return l.Kind == doc.Fence })
		return strings.TrimSpace(doc.Join(lines[:end])), lines[end:]
	}
	var files []string
	for _, line := range lines {
		file, listed := line.Item()
		if field != AddedFiles || !listed || line.Indent == 0 || completionLabel().MatchString(file) {
			break
		}
		files = append(files, file)
	}
	return strings.Join(files, ", "), lines[len(files):]
}
