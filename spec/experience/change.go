package experience

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"flowgate/spec/words"
)

const (
	indexFile      = "index.md"
	attributesFile = ".gitattributes"
)

// Add stores entries and returns them as stored, with their ids. One that
// nearly repeats an entry of its kind is merged into it. An entry with no text
// or an unknown kind is named in the error, and the others are still stored.
func (l *Library) Add(entries ...Entry) ([]Entry, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.refresh(); err != nil {
		return nil, err
	}
	var stored []Entry
	var errs []error
	for _, e := range entries {
		if kept, err := l.add(e); err != nil {
			errs = append(errs, fmt.Errorf("store the entry %q: %w", e.Title, err))
		} else {
			stored = append(stored, kept)
		}
	}
	if len(stored) > 0 {
		errs = append(errs, l.writeIndex())
	}
	return stored, errors.Join(errs...)
}

// Delete removes an entry and its line in the index.
func (l *Library) Delete(id string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.refresh(); err != nil {
		return err
	}
	r := l.byID[id]
	if r == nil {
		return fmt.Errorf("the experience library has no entry %q", id)
	}
	if err := os.Remove(filepath.Join(l.dir, r.file)); err != nil {
		return fmt.Errorf("delete %s: %w", id, err)
	}
	l.forget(r.file)
	return l.writeIndex()
}

func (l *Library) add(e Entry) (Entry, error) {
	// Entries are committed, so no caller may store a credential by mistake.
	e.Title, e.Body, e.FailureContext = Redact(e.Title, nil), Redact(e.Body, nil), Redact(e.FailureContext, nil)
	e, err := e.cleaned()
	if err != nil {
		return e, err
	}
	if duplicate := l.nearDuplicateOf(e); duplicate != nil {
		m := duplicate.frontMatter
		m.Entry = merged(m.Entry, e)
		return m.clone(), l.store(duplicate.file, m)
	}
	e.ID = l.newID(e)
	return e.clone(), l.store(l.newFileName(e), frontMatter{Entry: e})
}

// merged keeps the older wording, which a person may have edited.
func merged(old, repeat Entry) Entry {
	old.Seen += repeat.Seen
	old.Body = cmp.Or(old.Body, repeat.Body)
	old.FailureContext = cmp.Or(old.FailureContext, repeat.FailureContext)
	old.Tech, old.Files = union(old.Tech, repeat.Tech), union(old.Files, repeat.Files)
	return old
}

// union stops growing, or an entry that is often relearned would match every task.
func union(old, more []string) []string {
	const most = 20
	all := slices.Clone(old)
	for _, value := range more {
		if len(all) < most && !slices.Contains(all, value) {
			all = append(all, value)
		}
	}
	return all
}

// newID picks a free number from the entry's words: three digits, and more
// once a tenth of them would be taken.
func (l *Library) newID(e Entry) string {
	span := uint32(1000)
	for int(span) < 10*len(l.byID) {
		span *= 10
	}
	for n := crc32.ChecksumIEEE([]byte(e.Title + e.Body)); ; n++ {
		if id := fmt.Sprintf("%s%03d", e.Kind.letter(), n%span); l.byID[id] == nil {
			return id
		}
	}
}

// newFileName never returns the name of a file that exists, damaged ones included.
func (l *Library) newFileName(e Entry) string {
	const longest = 48
	name := e.ID
	for _, word := range words.Tokens(e.Title) {
		if len(name)+len(word) < longest {
			name += "-" + word
		}
	}
	for l.files[name+".md"].info != nil {
		name += "-2"
	}
	return name + ".md"
}

func (l *Library) store(name string, m frontMatter) error {
	text, err := m.markdown()
	if err != nil {
		return err
	}
	if hasConflict(text) {
		return errors.New("it quotes a merge conflict, and would be taken for one")
	}
	if err := l.write(name, text); err != nil {
		return err
	}
	info, err := os.Stat(filepath.Join(l.dir, name))
	if err != nil {
		return err
	}
	l.forget(name)
	l.remember(info, m)
	return nil
}

func (l *Library) write(name, text string) error {
	if err := os.MkdirAll(l.dir, 0o755); err != nil {
		return err
	}
	// Not doc.Write: a link that a repository put here is replaced, never followed.
	return renameio.WriteFile(filepath.Join(l.dir, name), []byte(text), 0o644, renameio.WithTempDir(l.dir))
}

// writeIndex gives each entry one line that stands alone, so that git's union
// merge of two branches' indexes is an index too.
func (l *Library) writeIndex() error {
	if _, err := os.Lstat(filepath.Join(l.dir, attributesFile)); err != nil {
		if err := l.write(attributesFile, indexFile+" merge=union\n"); err != nil {
			return err
		}
	}
	var index strings.Builder
	index.WriteString("# Experience\n\nThis list is rebuilt from the entries beside it. Edit those instead.\n\n")
	for _, r := range l.sorted() {
		fmt.Fprintf(&index, "- [%s](%s) %s: %s\n", r.ID, url.PathEscape(r.file), r.Kind, r.Title)
	}
	return l.write(indexFile, index.String())
}
