package specfiles

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"flowgate/interview"
	"flowgate/spec"
	"flowgate/spec/card"
	"flowgate/spec/doc"
	"flowgate/spec/experience"
	"flowgate/spec/index"
	"flowgate/state"
)

// writeInterval lets one write serve a burst of events.
const writeInterval = 200 * time.Millisecond

// DerivedFiles keeps the derived files current, in the background, without blocking the run:
// the state file, the progress notes, the cards and the index.
type DerivedFiles struct {
	files      *Files
	journalDir string // where a damaged state file is kept

	mu      sync.Mutex // guards the next three; it is never held while asking for the ledger
	cards   map[string]bool
	timer   *time.Timer
	closing bool

	writing sync.Mutex
	closed  bool
	warned  bool // of a failed write, which a person is told only once
}

// WriteDerived starts keeping the derived files up to date.
func (f *Files) WriteDerived(journalDir string) *DerivedFiles {
	d := &DerivedFiles{files: f, journalDir: journalDir, cards: map[string]bool{}}
	f.ledger.Observe(d.observe)
	return d
}

func (d *DerivedFiles) observe(s *state.State, e state.Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch body := e.Body.(type) {
	case *state.CallOutput, *state.CallSpent:
		return
	case *state.RoundEnded:
		for _, key := range s.Review(body.Review).Cards {
			d.cards[key] = true
		}
	case interface{ Key() string }:
		if c := s.Card(body.Key()); c != nil {
			for _, key := range s.Group(c.Group) {
				d.cards[key] = true
			}
		}
	}
	if d.timer == nil && !d.closing {
		d.timer = time.AfterFunc(writeInterval, d.write)
	}
}

// Close writes the files a last time.
func (d *DerivedFiles) Close() {
	d.mu.Lock()
	d.closing = true
	if d.timer != nil {
		d.timer.Stop()
	}
	d.mu.Unlock()
	d.write()
}

func (d *DerivedFiles) write() {
	d.writing.Lock()
	defer d.writing.Unlock()
	if d.closed {
		return
	}
	var (
		file  state.File
		notes interview.Progress
		entry index.Entry
		cards []card.Card
	)
	changed := d.takeChanged()
	d.files.ledger.View(func(s *state.State) {
		file, notes, entry, cards = s.File(), fullProgress(s), Entry(s), d.cardFiles(s, changed)
	})
	if d.files.spec.Gates[0].Phase == state.PhaseEpic {
		return // an epic is its one document
	}
	err := d.inSpecFolder(func(dir *os.Root) error {
		return errors.Join(d.writeState(dir, file), writeProgress(dir, notes), writeCards(dir, cards))
	})
	if d.files.repo.Moved() {
		return
	}
	err = errors.Join(err, index.Put(d.files.repo.Root, entry))
	if err != nil && !d.warned {
		d.warned = true
		_ = d.files.ledger.Notice("the spec's notes and cards are not up to date: %v", err)
	}
}

// inSpecFolder opens the spec's folder for writing. The writes then follow it if the repository is
// renamed, and a link that a repository has committed there cannot lead them to another file.
func (d *DerivedFiles) inSpecFolder(write func(*os.Root) error) error {
	path := filepath.Join(d.files.repo.Root, d.files.spec.Dir)
	if d.files.repo.Moved() {
		return nil // or the old folder would be made again
	}
	if err := os.MkdirAll(path, 0o755); err != nil {
		return err
	}
	dir, err := os.OpenRoot(path)
	if err != nil {
		return err
	}
	defer dir.Close()
	return write(dir)
}

// takeChanged returns the cards to write, each with its experience. The library
// may wait for the disk, so it is not asked with the ledger held.
func (d *DerivedFiles) takeChanged() map[string][]experience.Entry {
	d.mu.Lock()
	keys := d.cards
	d.cards, d.timer, d.closed = map[string]bool{}, nil, d.closing
	d.mu.Unlock()
	ids := map[string][]string{}
	d.files.ledger.View(func(s *state.State) {
		for key := range keys {
			if c := s.Card(key); c != nil {
				ids[key] = c.Experience
			}
		}
	})
	changed := make(map[string][]experience.Entry, len(ids))
	for key, given := range ids {
		changed[key] = d.files.Entries(given)
	}
	return changed
}

func (d *DerivedFiles) cardFiles(s *state.State, changed map[string][]experience.Entry) []card.Card {
	var cards []card.Card
	for key, entries := range changed {
		if c := s.Card(key); c != nil && len(c.Criteria) > 0 {
			cards = append(cards, d.files.Card(s, c, nil, entries))
			for _, fix := range c.Fixes {
				cards = append(cards, d.files.Card(s, c, fix, entries))
			}
		}
	}
	return cards
}

func (d *DerivedFiles) writeState(dir *os.Root, file state.File) error {
	earlier, err := readText(dir, spec.StateFile)
	if err != nil {
		return err
	}
	merged, err := file.Over([]byte(earlier))
	if err != nil {
		if err := doc.Write(filepath.Join(d.journalDir, "damaged"+spec.StateFile), []byte(earlier)); err != nil {
			return err
		}
		if merged, err = file.Over(nil); err != nil {
			return err
		}
	}
	return replace(dir, spec.StateFile, earlier, string(merged))
}

func writeProgress(dir *os.Root, notes interview.Progress) error {
	earlier, err := readText(dir, spec.ProgressFile)
	if err != nil {
		return err
	}
	return replace(dir, spec.ProgressFile, earlier, notes.Markdown(earlier))
}

// writeCards needs no atomic write: a card's file holds nothing of its own.
func writeCards(dir *os.Root, cards []card.Card) error {
	if len(cards) == 0 {
		return nil
	}
	err := dir.MkdirAll(spec.Cards, 0o755)
	for _, c := range cards {
		if err == nil {
			err = dir.WriteFile(filepath.Join(spec.Cards, card.FileName(c.ID)), []byte(c.Markdown()), 0o644)
		}
	}
	return err
}

func readText(dir *os.Root, name string) (string, error) {
	raw, err := dir.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return doc.Text(raw), err
}

func replace(dir *os.Root, name, earlier, text string) error {
	if text == earlier {
		return nil
	}
	return renameio.WriteFile(name, []byte(text), 0o644, renameio.WithRoot(dir))
}

func fullProgress(s *state.State) interview.Progress {
	p := Progress(s)
	for _, learning := range s.Learnings {
		if learning.Card != "" { // the others came from this very file
			p.Learnings = append(p.Learnings, interview.Learning{Task: learning.Card, Text: learning.Text})
		}
	}
	for _, review := range s.Reviews {
		for _, round := range review.Rounds {
			for _, finding := range round.Findings {
				if finding.Spec {
					p.Suggestions = append(p.Suggestions, strings.TrimSuffix(finding.Title+": "+finding.Detail, ": "))
				}
			}
		}
	}
	return p
}
