package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileSize = 1 << 20

// file applies one settings file, gathering its mistakes.
type file struct {
	name     string
	trusted  bool
	lines    lines
	settings *Settings
	errs     []error
}

// read applies the file at path over s. A missing file changes nothing.
func (s *Settings) read(path string, trusted bool) error {
	data, err := readText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("read settings: %w", err)
	}
	var values map[string]any
	if err := toml.Unmarshal(data, &values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			path += ":" + strconv.Itoa(line)
		}
		return fmt.Errorf("%s: not valid TOML: %s", path, strings.TrimPrefix(err.Error(), "toml: "))
	}
	f := file{name: path, trusted: trusted, lines: keyLines(data), settings: s}
	f.each(values, nil, f.topLevel)
	return errors.Join(f.errs...)
}

func readText(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	// A repository can hold a link to a device that never ends.
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s must be a plain file of 1 MiB at most", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return data, err
}

// each visits a table's keys in the file's order.
func (f *file) each(value any, path []string, visit func(path []string, value any)) {
	values, ok := value.(map[string]any)
	if !ok {
		f.fail(path, "%s must be a table such as [roles.builder], not %s", strings.Join(path, "."), describe(value))
		return
	}
	below := func(key string) []string { return append(slices.Clip(path), key) }
	byLine := func(a, b string) int { return f.lines.of(below(a)) - f.lines.of(below(b)) }
	for _, key := range slices.SortedFunc(maps.Keys(values), byLine) {
		visit(below(key), values[key])
	}
}

func (f *file) topLevel(path []string, value any) {
	if path[0] == "roles" {
		f.each(value, path, f.role)
	} else if row, ok := lookUp(path[0]); ok && row.bind != nil {
		f.set(row, row.bind(f.settings), path, value)
	} else {
		f.fail(path, "unknown setting %q; %s", path[0], suggest(path[0], append(keysBelow(""), "roles")))
	}
}

func (f *file) role(path []string, value any) {
	name := path[1]
	if !slices.Contains(roles, name) {
		f.fail(path, "unknown role %q; %s", name, suggest(name, roles))
		return
	}
	role := f.settings.Roles[name]
	f.each(value, path, func(path []string, value any) {
		const prefix = "roles.*."
		if row, ok := lookUp(prefix + path[2]); ok {
			f.set(row, row.ofRole(&role), path, value)
		} else {
			f.fail(path, "a role has no setting %q; %s", path[2], suggest(path[2], keysBelow(prefix)))
		}
	})
	if f.settings.Roles == nil {
		f.settings.Roles = map[string]Role{}
	}
	f.settings.Roles[name] = role
}

func keysBelow(prefix string) []string {
	var keys []string
	for _, row := range table {
		if key, ok := strings.CutPrefix(row.key, prefix); ok && !strings.Contains(key, ".") {
			keys = append(keys, key)
		}
	}
	return keys
}

func (f *file) set(row setting, target field, path []string, value any) {
	key := strings.Join(path, ".")
	if why := f.refusal(row, target, value); why != "" {
		f.settings.Ignored = append(f.settings.Ignored, fmt.Sprintf(
			"%s:%d: %s is ignored, because %s; to use it, move it to your own flowgate/config.toml.",
			RepoFile, f.lines.of(path), key, why))
		return
	}
	if err := target.set(value); err != nil {
		if nested, ok := errors.AsType[nestedError](err); ok {
			path = slices.Concat(path, nested.path)
		}
		f.fail(path, "%s %v", key, err)
		return
	}
	f.settings.from[key] = f.place(path)
}

// refusal says why this file may not set a value, or nothing when it may.
func (f *file) refusal(row setting, target field, value any) string {
	switch {
	case f.trusted:
		return ""
	case row.where == userOnly:
		return "a repository may not choose what runs on your machine, or what that may do"
	case row.where == onlyOn && (value == "off" || value == "auto" && target.shown == "on"):
		return "a repository may not widen what agents can do"
	}
	return ""
}

func (f *file) place(path []string) string {
	return f.name + ":" + strconv.Itoa(f.lines.of(path))
}

func (f *file) fail(path []string, format string, args ...any) {
	f.errs = append(f.errs, errors.New(f.place(path)+": "+fmt.Sprintf(format, args...)))
}
