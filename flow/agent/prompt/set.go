// Package prompt turns what the coordinator knows into what each agent is told.
//
// An agent that echoes its prompt must not seem to have answered it. So examples and
// embedded text are fenced, and no signal stands on its own line. Every list or
// text that grows with a run has a size limit.
package prompt

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"text/template"

	"flowgate/assets"
	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
)

const extension = ".tmpl"

// Set is the built-in templates with a user's overrides. It is safe for concurrent use.
type Set struct {
	templates func() *template.Template
	overrides map[string]string // from a template's file name to the path that replaces it
}

// Load gives the built-in prompts, each replaced by a file of the same name in the first
// of dirs that has one. A folder that doesn't exist is skipped. Overrides are parsed now,
// so that a broken one is reported before any agent is called.
func Load(dirs ...string) (*Set, error) {
	s := &Set{overrides: map[string]string{}, templates: sync.OnceValue(func() *template.Template {
		return template.Must(template.New("").Funcs(functions()).ParseFS(assets.Prompts, "prompts/*"+extension))
	})}
	for _, dir := range slices.Backward(dirs) {
		files, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("read prompt overrides: %w", err)
		}
		for _, file := range files {
			if name := file.Name(); filepath.Ext(name) != extension || strings.HasPrefix(name, ".") {
				continue
			}
			if err := s.override(filepath.Join(dir, file.Name())); err != nil {
				return nil, broken(err)
			}
		}
	}
	return s, nil
}

// Overrides lists the files that replace a built-in template.
func (s *Set) Overrides() []string { return slices.Sorted(maps.Values(s.overrides)) }

// override parses a file under its path, which is then what its errors name.
func (s *Set) override(path string) error {
	name := filepath.Base(path)
	if s.templates().Lookup(name) == nil {
		known, _ := fs.Glob(assets.Prompts, "prompts/*")
		return fmt.Errorf("%s is none of %s", path, strings.ReplaceAll(strings.Join(known, ", "), "prompts/", ""))
	}
	data, err := doc.Read(path)
	if err != nil {
		return err
	}
	text := doc.Text(data)
	if strings.TrimSpace(text) == "" {
		return fmt.Errorf("%s is empty", path)
	}
	s.overrides[name] = path
	_, err = s.templates().New(path).Parse(text)
	return err
}

func broken(err error) error {
	return fmt.Errorf("prompt override: %w; correct the file, or delete it to use the built-in prompt", err)
}

// call names the role, task and spec of a prompt. It is the first line whatever a template says, so that
// logs and scripted agents can tell one call from another.
type call struct{ role, task, spec string }

func (c call) String() string {
	return excerpt.Line(fmt.Sprintf("flowgate role=%s task=%s spec=%s", c.role, cmp.Or(c.task, "-"), cmp.Or(c.spec, "-")))
}

func (s *Set) render(name string, to call, input any) (string, error) {
	name += extension
	var text strings.Builder
	if err := s.templates().ExecuteTemplate(&text, cmp.Or(s.overrides[name], name), input); err != nil {
		return "", broken(err)
	}
	return to.String() + "\n\n" + strings.TrimSpace(text.String()) + "\n", nil
}
