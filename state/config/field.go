package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// field ties a setting to its place in Settings. set takes a value as the TOML
// decoder gives it, and its error continues a sentence that starts with the key.
type field struct {
	shown string
	set   func(value any) error
}

// typed makes a field that takes values of one TOML type.
func typed[T any](shown, want string, set func(T) error) field {
	return field{shown, func(value any) error {
		v, ok := value.(T)
		if !ok {
			return fmt.Errorf("must be %s, not %s", want, describe(value))
		}
		return set(v)
	}}
}

func describe(value any) string {
	switch v := value.(type) {
	case string:
		return "the text " + strconv.Quote(v)
	case []any:
		return "a list"
	case map[string]any:
		return "a table"
	default:
		return fmt.Sprint(v)
	}
}

func text(p *string) field {
	return typed(*p, "text in quotes", func(v string) error { *p = v; return nil })
}

// model refuses what an agent program could take for an option of its own.
func model(p *string) field {
	return typed(*p, "text in quotes", func(v string) error {
		if strings.HasPrefix(v, "-") || strings.ContainsFunc(v, unicode.IsControl) {
			return fmt.Errorf("must be a model's name, not %q", v)
		}
		*p = v
		return nil
	})
}

func optional(p **string) field {
	shown := ""
	if *p != nil {
		shown = cmp.Or(**p, "none")
	}
	return typed(shown, "text in quotes", func(v string) error { *p = &v; return nil })
}

func choice(p *string, allowed ...string) field {
	return typed(*p, list(allowed)+", in quotes", func(v string) error {
		if !slices.Contains(allowed, v) {
			return fmt.Errorf("can't be %q; %s", v, suggest(v, allowed))
		}
		*p = v
		return nil
	})
}

func toggle(p *bool) field {
	return typed(strconv.FormatBool(*p), "true or false", func(v bool) error { *p = v; return nil })
}

func count(p *int, least int64) field {
	return typed(strconv.Itoa(*p), "a whole number", func(v int64) error {
		if v < least {
			return fmt.Errorf("must be %d or more, not %d", least, v)
		}
		*p = int(v)
		return nil
	})
}

func duration(p *time.Duration) field {
	const want = `a length of time such as "90s", "30m" or "2h"`
	return typed(strings.Replace(p.String(), "m0s", "m", 1), want, func(v string) error {
		d, err := time.ParseDuration(v)
		if err != nil || d <= 0 {
			return fmt.Errorf("must be %s, not %q", want, v)
		}
		*p = d
		return nil
	})
}

func budget(p *Budget) field {
	return field{p.String(), func(value any) error {
		b, err := ParseBudget(fmt.Sprint(value))
		if err != nil {
			return fmt.Errorf("is wrong: %w", err)
		}
		*p = b.over(*p)
		return nil
	}}
}

// texts takes a list of texts, or a lone one.
func texts(p *[]string) field {
	shown := strings.Join(*p, "; ")
	if *p != nil {
		shown = cmp.Or(shown, "none")
	}
	return field{shown, func(value any) error {
		items, ok := value.([]any)
		if !ok {
			items = []any{value}
		}
		*p = make([]string, len(items))
		for i, item := range items {
			if (*p)[i], ok = item.(string); !ok {
				return fmt.Errorf("must be a list of texts in quotes, but has %s", describe(item))
			}
		}
		return nil
	}}
}

// nestedError is a mistake below a setting's own key, and so on another line.
type nestedError struct {
	path []string
	error
}

func hooks(p *[]Hook) field {
	var shown []string
	for _, hook := range *p {
		shown = append(shown, strings.Join(hook.On, ", ")+": "+hook.Run)
	}
	return typed(strings.Join(shown, "; "), "[[hooks]] tables, with double brackets", func(items []any) error {
		for i, item := range items {
			hook, key, err := readHook(item)
			if err != nil {
				return nestedError{[]string{strconv.Itoa(i), key}, err}
			}
			*p = append(*p, hook)
		}
		return nil
	})
}

// readHook also returns the key at fault, if there is one.
func readHook(item any) (Hook, string, error) {
	var hook Hook
	fields := map[string]field{"on": texts(&hook.On), "run": text(&hook.Run)}
	values, _ := item.(map[string]any)
	for _, key := range slices.Sorted(maps.Keys(values)) {
		f, ok := fields[key]
		if !ok {
			return hook, key, fmt.Errorf("have no key %q; %s", key, suggest(key, []string{"on", "run"}))
		}
		if err := f.set(values[key]); err != nil {
			return hook, key, fmt.Errorf("key %s %w", key, err)
		}
	}
	if len(hook.On) == 0 || strings.TrimSpace(hook.Run) == "" {
		return hook, "", errors.New(`need both events and a command, such as on = ["ended"] and run = "make notify"`)
	}
	for _, event := range hook.On {
		if !slices.Contains(events, event) {
			return hook, "on", fmt.Errorf("have no event %q; %s", event, suggest(event, events))
		}
	}
	return hook, "", nil
}

// folders takes a list of absolute paths, in which a leading ~ is the home folder.
func folders(p *[]string) field {
	f := texts(p)
	return field{f.shown, func(value any) error {
		if err := f.set(value); err != nil {
			return err
		}
		home, _ := os.UserHomeDir() // with none, the path is refused below
		for i, dir := range *p {
			if dir == "~" || strings.HasPrefix(dir, "~/") {
				(*p)[i] = filepath.Join(home, dir[1:])
			}
			if !filepath.IsAbs((*p)[i]) {
				return fmt.Errorf("must list absolute paths or ones that start with ~/, not %q", dir)
			}
		}
		return nil
	}}
}
