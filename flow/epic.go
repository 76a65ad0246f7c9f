package flow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"flowgate/flow/control"
	"flowgate/spec"
	"flowgate/spec/doc"
	"flowgate/spec/epic"
	"flowgate/spec/index"
	"flowgate/state"
	"flowgate/state/journal"
)

// epicFolder is where epics are under specs/, and how their journals' names begin.
const epicFolder = "_epics/"

func (p *Project) readEpic(name string) (epic.Epic, error) {
	if !spec.IsName(name) {
		return epic.Epic{}, fmt.Errorf("there is no epic %q", name)
	}
	raw, err := doc.Read(epic.Path(p.Repo.Root, name))
	return epic.Parse(doc.Text(raw)), err
}

func (p *Project) epics(ctx context.Context, entries []index.Entry) ([]control.Epic, error) {
	names, err := epic.List(p.Repo.Root)
	journals, _ := journal.Names(p.Repo.CommonDir) // entries has just listed them
	for _, name := range journals {
		if name, ok := strings.CutPrefix(name, epicFolder); ok && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	epics := []control.Epic{}
	for _, name := range names {
		epics = append(epics, p.epic(ctx, name, entries))
	}
	return epics, err
}

func (p *Project) epic(ctx context.Context, name string, entries []index.Entry) control.Epic {
	parsed, _ := p.readEpic(name) // one that is not written yet has no specs
	entry := index.Entry{Name: epicFolder + name, Goal: parsed.Vision, Phase: string(state.PhaseEpic), Finished: true}
	if p.Journal(entry.Name).Exists() {
		entry = p.entry(ctx, entry.Name)
	}
	listed := control.Epic{Listing: p.listing(entry, name == spec.CurrentEpic(p.Repo.Root)), Title: name, Specs: []control.EpicSpec{}}
	has := func(wanted func(index.Entry) bool) func(string) bool {
		return func(name string) bool {
			return slices.ContainsFunc(entries, func(e index.Entry) bool { return e.Name == name && wanted(e) })
		}
	}
	done := has(func(e index.Entry) bool { return e.Finished })
	statuses := parsed.Statuses(done, has(func(index.Entry) bool { return true }))
	for i, part := range parsed.Specs {
		status, waits := statuses[i], ""
		switch {
		case status == epic.Ready && !entry.Finished:
			status, waits = epic.Blocked, "approval at the gate of the epic "+name
		case status == epic.Blocked:
			waits = strings.Join(part.Awaited(done), ", ")
		case status == epic.Done:
			listed.Done++
		}
		listed.Specs = append(listed.Specs, control.EpicSpec{Name: part.Name, Goal: part.Goal, Status: string(status), Depends: part.Depends, Waits: waits})
	}
	listed.Total = len(listed.Specs)
	listed.Finished = entry.Finished && listed.Done == listed.Total
	return listed
}

// partOfEpic finds the spec of an epic to start: the named one, or the next that is ready.
func (p *Project) partOfEpic(name, part string) (control.EpicSpec, error) {
	ctx := context.Background()
	if _, err := p.readEpic(name); err != nil {
		return control.EpicSpec{}, fmt.Errorf("%w; `flowgate status` lists the epics", err)
	}
	entries, err := p.entries(ctx)
	if err != nil {
		return control.EpicSpec{}, err
	}
	listed := p.epic(ctx, name, entries)
	for _, s := range listed.Specs {
		switch ready := s.Status == string(epic.Ready); {
		case ready && (part == "" || part == s.Name):
			return s, nil
		case part == s.Name && s.Status == string(epic.Blocked):
			return s, fmt.Errorf("%s waits for %s", s.Name, s.Waits)
		case part == s.Name:
			return s, fmt.Errorf("%s was started already: resume it with `flowgate run %[1]s`", s.Name)
		}
	}
	if part != "" {
		return control.EpicSpec{}, fmt.Errorf("the epic %s has no spec %q", name, part)
	}
	return control.EpicSpec{}, errors.New("no spec of " + name + " is ready; `flowgate status` says what each waits for")
}

// makeCurrent notes what commands act on when they are given no name.
func makeCurrent(root, name, ofEpic string) error {
	if epicName, isEpic := strings.CutPrefix(name, epicFolder); isEpic {
		name, ofEpic = "", epicName
	}
	var err error
	if ofEpic != "" && ofEpic != spec.CurrentEpic(root) {
		err = spec.SetCurrentEpic(root, ofEpic)
	}
	if name != spec.Current(root) {
		err = errors.Join(err, spec.SetCurrent(root, name))
	}
	return err
}
