package flow

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"flowgate/flow/agent/prompt"
	"flowgate/flow/control"
	"flowgate/flow/specfiles"
	"flowgate/spec"
	"flowgate/spec/index"
	"flowgate/state"
	"flowgate/state/journal"
)

// Overview lists the specs and epics, from the index wherever that is current.
func (p *Project) Overview(ctx context.Context) (control.Overview, error) {
	overview := control.Overview{Specs: []control.Listing{}}
	entries, err := p.entries(ctx)
	if err != nil {
		return overview, err
	}
	current := spec.Current(p.Repo.Root)
	for _, entry := range entries {
		overview.Specs = append(overview.Specs, p.listing(entry, entry.Name == current))
	}
	overview.Epics, err = p.epics(ctx, entries)
	return overview, err
}

func (p *Project) entries(ctx context.Context) ([]index.Entry, error) {
	names, err := journal.Names(p.Repo.CommonDir)
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return strings.HasPrefix(name, epicFolder) })
	if exists(spec.Dir(p.Repo.Root, "")) || len(names) > 0 {
		// Listing may write the index, which git must not show. A read-only repository does without both.
		_ = p.Repo.Exclude(spec.Excludes()...)
	}
	entries, _ := index.List(p.Repo.Root, func(name string) (index.Entry, error) { return p.entry(ctx, name), nil }, names)
	tips, _ := p.Repo.Tips(ctx) // without them, the index is trusted as it is
	for i, entry := range entries {
		// A coordinator in another checkout or one that was killed has not told this index, nor has a person who moved the branch.
		moved := entry.Tip != "" && tips[entry.Branch] != "" && tips[entry.Branch] != entry.Tip
		const slack = 100 * time.Millisecond
		if info, err := os.Stat(p.Journal(entry.Name).Path()); err == nil && (moved || info.ModTime().After(entry.Updated.Add(slack))) {
			entries[i] = p.entry(ctx, entry.Name)
			entries[i].Tip = tips[entry.Branch]
			_ = index.Put(p.Repo.Root, entries[i]) // it is only a cache
		}
	}
	return entries, nil
}

// entry lists even a spec that can't be read, with the reason.
func (p *Project) entry(ctx context.Context, name string) index.Entry {
	s, err := p.Inspect(ctx, name)
	if err != nil {
		return index.Entry{Name: name, Waiting: err.Error()}
	}
	entry := specfiles.Entry(s)
	if info, err := os.Stat(p.Journal(name).Path()); err == nil {
		entry.Updated = info.ModTime().UTC()
		return entry
	}
	if entry.Finished = entry.Total > 0 && entry.Done == entry.Total; entry.Done > 0 {
		entry.Phase = string(state.PhaseRun)
	}
	if info, err := os.Stat(spec.Dir(p.Repo.Root, name)); err == nil {
		entry.Updated = info.ModTime().UTC()
	}
	return entry
}

func (p *Project) listing(e index.Entry, current bool) control.Listing {
	return control.Listing{
		Name: e.Name, Goal: e.Goal, Phase: state.Phase(e.Phase), Branch: e.Branch, Epic: e.Epic, Done: e.Done, Total: e.Total,
		Running: !e.Finished && p.Journal(e.Name).Running(), Waiting: e.Waiting, Finished: e.Finished, Current: current, Updated: e.Updated,
	}
}

// related finds the other specs that are relevant to a goal. An epic is told of them all.
func (p *Project) related(s state.Spec) []prompt.Related {
	entries, _ := p.entries(context.Background()) // related specs are optional, so an error is ignored
	entries = slices.DeleteFunc(entries, func(e index.Entry) bool { return e.Name == s.Name })
	if !strings.HasPrefix(s.Name, epicFolder) {
		entries = index.Related(entries, s.Goal)
	}
	var related []prompt.Related
	for _, e := range entries {
		status := fmt.Sprintf("%s, %d of %d tasks done", e.Phase, e.Done, e.Total)
		related = append(related, prompt.Related{Name: e.Name, Goal: e.Goal, Status: status, Path: cmp.Or(e.Plan, spec.Dir("", e.Name))})
	}
	return related
}

// Switch makes a spec or an epic the current one.
func (p *Project) Switch(what string) error {
	if _, err := p.readEpic(what); err == nil && !p.isSpec(what) {
		return spec.SetCurrentEpic(p.Repo.Root, what)
	}
	name, err := p.Find(what)
	if err != nil {
		return err
	}
	if !p.isSpec(name) {
		return fmt.Errorf("%s is not a spec yet: `flowgate run %[1]s` makes it one", what)
	}
	s, _ := p.Journal(name).Spec() // one with no journal is in no epic
	if err := p.Repo.Exclude(spec.Excludes()...); err != nil {
		return err
	}
	return makeCurrent(p.Repo.Root, name, s.Epic)
}

// Context describes a spec to another tool's agent.
func (p *Project) Context(ctx context.Context, name string) (string, error) {
	s, err := p.Load(ctx, name)
	if err != nil {
		return "", err
	}
	return specfiles.Context(s), nil
}
