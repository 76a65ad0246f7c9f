package specfiles

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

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

	mu    sync.Mutex // guards the next three; it is never held while asking for the ledger
	cards map[string]bool
	timer *time.Timer
	over  bool

	writing sync.Mutex
	closed  bool
	failed  bool // a person was told once
}

// WriteDerived starts keeping the derived files up to date.
func (f *Files) WriteDerived(journalDir string) *DerivedFiles {
	m := &DerivedFiles{files: f, journalDir: journalDir, cards: map[string]bool{}}
	f.ledger.Observe(m.observe)
	return m
}

func (m *DerivedFiles) observe(s *state.State, e state.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch body := e.Body.(type) {
	case *state.CallOutput:
		return
	case *state.RoundEnded:
		for _, key := range s.Review(body.Review).Cards {
			m.cards[key] = true
		}
	case interface{ Key() string }:
		if c := s.Card(body.Key()); c != nil {
			for _, key := range s.Group(c.Group) {
				m.cards[key] = true
			}
		}
	}
	if m.timer == nil && !m.over {
		m.timer = time.AfterFunc(writeInterval, m.write)
	}
}

// Close writes the files a last time.
func (m *DerivedFiles) Close() {
	m.mu.Lock()
	m.over = true
	if m.timer != nil {
		m.timer.Stop()
	}
	m.mu.Unlock()
	m.write()
}

func (m *DerivedFiles) write() {
	m.writing.Lock()
	defer m.writing.Unlock()
	if m.closed || m.files.repo.Moved() { // writing would make the old folder again
		return
	}
	var (
		d     = m.files
		file  state.File
		notes interview.Progress
		entry index.Entry
		cards []card.Card
	)
	changed := m.takeChanged()
	d.ledger.View(func(s *state.State) {
		file, notes, entry, cards = s.File(), fullProgress(s), Entry(s), m.sheets(s, changed)
	})
	if d.spec.Gates[0].Phase == state.PhaseEpic {
		return // an epic is its one document
	}
	dir := filepath.Join(d.repo.Root, d.spec.Dir)
	err := errors.Join(
		m.writeState(filepath.Join(dir, spec.StateFile), file), writeProgress(filepath.Join(dir, spec.ProgressFile), notes),
		writeCards(filepath.Join(dir, spec.Cards), cards), index.Put(d.repo.Root, entry),
	)
	if err != nil && !m.failed {
		m.failed = true
		_ = d.ledger.Notice("the spec's notes and cards are not up to date: %v", err)
	}
}

// takeChanged returns the cards to write, each with its experience. The library
// may wait for the disk, so it is not asked with the ledger held.
func (m *DerivedFiles) takeChanged() map[string][]experience.Entry {
	m.mu.Lock()
	keys := m.cards
	m.cards, m.timer, m.closed = map[string]bool{}, nil, m.over
	m.mu.Unlock()
	ids := map[string][]string{}
	m.files.ledger.View(func(s *state.State) {
		for key := range keys {
			if c := s.Card(key); c != nil {
				ids[key] = c.Experience
			}
		}
	})
	changed := make(map[string][]experience.Entry, len(ids))
	for key, given := range ids {
		changed[key] = m.files.Entries(given)
	}
	return changed
}

func (m *DerivedFiles) sheets(s *state.State, changed map[string][]experience.Entry) []card.Card {
	var cards []card.Card
	for key, entries := range changed {
		if c := s.Card(key); c != nil && len(c.Criteria) > 0 {
			cards = append(cards, m.files.Card(s, c, nil, entries))
			for _, fix := range c.Fixes {
				cards = append(cards, m.files.Card(s, c, fix, entries))
			}
		}
	}
	return cards
}

func (m *DerivedFiles) writeState(path string, file state.File) error {
	earlier, err := readText(path)
	if err != nil {
		return err
	}
	merged, err := file.Over([]byte(earlier))
	if err != nil {
		if err := doc.Write(filepath.Join(m.journalDir, "damaged"+spec.StateFile), []byte(earlier)); err != nil {
			return err
		}
		if merged, err = file.Over(nil); err != nil {
			return err
		}
	}
	return replace(path, earlier, string(merged))
}

func writeProgress(path string, notes interview.Progress) error {
	earlier, err := readText(path)
	if err != nil {
		return err
	}
	return replace(path, earlier, notes.Markdown(earlier))
}

// writeCards needs no atomic write: a card's file holds nothing of its own.
func writeCards(dir string, cards []card.Card) error {
	if len(cards) == 0 {
		return nil
	}
	err := os.MkdirAll(dir, 0o755)
	for _, c := range cards {
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, card.FileName(c.ID)), []byte(c.Markdown()), 0o644)
		}
	}
	return err
}

func readText(path string) (string, error) {
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return doc.Text(raw), err
}

func replace(path, earlier, text string) error {
	if text == earlier {
		return nil
	}
	return doc.Write(path, []byte(text))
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
