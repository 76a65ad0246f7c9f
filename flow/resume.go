package flow

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/control"
	"flowgate/flow/git"
	"flowgate/flow/land"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/interview"
	"flowgate/spec"
	"flowgate/spec/doc"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/state/config"
	"flowgate/state/journal"
)

// target is what a person named: a spec, and if they named a file, that plan or source.
type target struct {
	name, plan string
	source     state.Source
}

// Find returns the name of the spec that a name, a plan's path or, with "",
// .current-spec stands for.
func (p *Project) Find(what string) (string, error) {
	t, err := p.find(what)
	return t.name, err
}

func (p *Project) find(what string) (target, error) {
	if what == "" {
		return p.current()
	}
	for _, name := range []string{what, epicFolder + what} {
		if p.isSpec(name) {
			return target{name: name}, nil
		}
	}
	path := specfiles.Path(p.dir, what)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, os.ErrNotExist) && !strings.ContainsAny(what, "./"):
		return target{}, fmt.Errorf("there is no spec %q; `flowgate status` lists them", what)
	case err != nil:
		_, err = doc.Read(what)
		return target{}, cmp.Or(err, os.ErrNotExist)
	case info.IsDir():
		path = filepath.Join(path, spec.Tasks)
	}
	// Git knows the file that a link leads to, and the repository's root has no links in it.
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	path = specfiles.Relative(p.Repo.Root, path)
	source := p.sourceAt(path)
	if name := filepath.Base(filepath.Dir(path)); path == spec.Path("", name, spec.Tasks) && p.isSpec(name) && p.planOf(name) == path &&
		(source.Path == "" || p.Journal(name).Exists()) {
		return target{name: name, plan: path}, nil
	}
	name := plan.Name(specfiles.Path(p.Repo.Root, path))
	if interview.ValidName(name) != nil {
		name = interview.Name(name)
	}
	if source.Path != "" {
		return p.specFrom(source, name), nil
	}
	return target{name: unused(name, func(name string) bool {
		return p.isSpec(name) && p.planOf(name) != path && !p.lostItsPlan(name)
	}), plan: path}, nil
}

func (p *Project) isSpec(name string) bool {
	if name != "" && p.Journal(name).Exists() {
		return true
	}
	return spec.IsName(name) && slices.ContainsFunc(spec.Files(), func(file string) bool { return exists(spec.Path(p.Repo.Root, name, file)) })
}

// lostItsPlan reports whether a spec's folder is all that is left of the run of a plan file.
// Only the journal knew that file's path.
func (p *Project) lostItsPlan(name string) bool {
	hasDocument := slices.ContainsFunc(spec.Documents, func(file string) bool { return exists(spec.Path(p.Repo.Root, name, file)) })
	if hasDocument || p.Journal(name).Exists() {
		return false
	}
	var file state.File
	raw, _ := doc.Read(spec.Path(p.Repo.Root, name, spec.StateFile)) // with no state file, nothing shows that tasks ran
	return json.Unmarshal(raw, &file) == nil && file.Phase == state.FilePhaseRun
}

func (p *Project) planOf(name string) string {
	if s, err := p.Journal(name).Spec(); err == nil {
		return s.Gates[len(s.Gates)-1].Path
	}
	return spec.Path("", name, spec.Tasks)
}

func (p *Project) current() (target, error) {
	for _, name := range []string{spec.Current(p.Repo.Root), epicFolder + spec.CurrentEpic(p.Repo.Root)} {
		if p.isSpec(name) {
			return target{name: name}, nil
		}
	}
	folders, _ := spec.Names(p.Repo.Root)
	journals, _ := journal.Names(p.Repo.CommonDir)
	switch names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(folders, journals)))); len(names) {
	case 0:
		return target{}, errors.New(`there is no spec here yet: start one with flowgate start "GOAL", or run a plan with flowgate run PLAN.md`)
	case 1:
		return target{name: names[0]}, nil
	}
	return target{}, errors.New("no spec is current: name one, or choose it with `flowgate switch NAME`")
}

// Resume prepares a spec or a plan to be coordinated, and returns its name. One
// with no journal is adopted from its documents.
func (p *Project) Resume(ctx context.Context, what string, options control.Options) (string, error) {
	naming, err := p.lockNaming(ctx)
	if err != nil {
		return "", err
	}
	defer naming.Close()
	t, err := p.find(what)
	if err != nil {
		return "", err
	}
	if t.plan != "" {
		if err = lintPlan(specfiles.Path(p.Repo.Root, t.plan)); err != nil {
			return t.name, err
		}
	} else if t.source.Path == "" && p.lostItsPlan(t.name) {
		return t.name, fmt.Errorf("%s ran a plan file, and its journal is gone: name that file, as in `flowgate run PLAN.md`", t.name)
	}
	if p.Journal(t.name).Exists() {
		if again, err := p.reconfigure(ctx, t.name, options); err != nil || !again {
			return t.name, err
		}
	}
	return t.name, p.adopt(ctx, t, options)
}

// lintPlan refuses a plan that could not run, with the line.
func lintPlan(path string) error {
	raw, err := doc.Read(path)
	if err != nil {
		return err
	}
	parsed, err := plan.Parse(raw)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	for _, problem := range parsed.Problems {
		if problem.Severity == doc.Error {
			err = errors.Join(err, fmt.Errorf("%s:%d: %s", filepath.Base(path), problem.Line, problem.Message))
		}
	}
	return err
}

// reconfigure stores a resume's flags. If a finished run's file now holds
// another plan, it sets that run's journal aside, and says to begin again.
func (p *Project) reconfigure(ctx context.Context, name string, options control.Options) (again bool, err error) {
	lock, err := p.lock(name)
	if err != nil {
		return false, err
	}
	l, err := ledger.Open(lock)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	err = l.Update(func(tx *ledger.Tx) error {
		var err error
		if again, err = p.isAnotherPlan(ctx, tx.State); err != nil {
			return err
		}
		if again {
			return lock.SetAside()
		}
		return p.applyOptions(ctx, tx, name, options)
	})
	return again, err
}

// applyOptions takes a spec through its preflight, and records the options that it resumes with.
func (p *Project) applyOptions(ctx context.Context, tx *ledger.Tx, name string, options control.Options) error {
	repo := p.checkout(ctx, tx.Spec)
	s, flags := tx.Spec, options.Flags.Over(tx.Flags)
	s.Root, s.InPlace, s.Push, s.CommitSpec = repo.Root, s.InPlace || options.InPlace, s.Push || options.Push, s.CommitSpec && !options.NoCommitSpec
	if !tx.Finished() || land.Discarded(ctx, repo, tx.State) {
		if _, err := p.preflight(ctx, repo, s, flags); err != nil {
			return err
		}
		if err := checkPlace(ctx, repo, s, tx.Live && tx.Spec.InPlace); err != nil {
			return err
		}
	}
	tx.Record(configured(s, flags))
	if options.Flags.Budget != (config.Budget{}) {
		_ = raiseBudget(tx, control.Command{Budget: options.Flags.Budget}) // it never fails
	}
	return errors.Join(repo.Exclude(spec.Excludes()...), makeCurrent(p.Repo.Root, name, s.Epic))
}

// isAnotherPlan reports whether a finished run's file now holds work that the run can't
// take up: other tasks altogether, or open ones in a checkout that has left its branch behind.
func (p *Project) isAnotherPlan(ctx context.Context, s *state.State) (bool, error) {
	tasks := s.Document(state.PhaseTasks)
	if tasks == nil || s.Accepted == "" {
		return false, nil
	}
	repo := p.checkout(ctx, s.Spec)
	raw, _ := doc.Read(specfiles.Path(repo.Root, tasks.Path)) // a missing plan is written again
	parsed, err := plan.Parse(raw)
	if err != nil || len(parsed.Tasks) == 0 {
		return false, nil // its gate says what is wrong
	}
	known := func(t plan.Task) bool { return s.Card(t.Key) != nil && s.Card(t.Key).Title == t.Title }
	if s.Finished() && !slices.ContainsFunc(parsed.Tasks, known) {
		return true, nil
	}
	if branch, err := repo.Branch(ctx); err != nil || branch == s.Spec.Branch {
		return false, err // an edit here goes to the tasks gate
	}
	open := slices.ContainsFunc(parsed.Tasks, func(t plan.Task) bool { return !t.Ticked && t.Kind != plan.Delivery })
	unseen := s.Spec.CommitSpec && open && !specfiles.IsOwnPlan(s, raw) // the run reads its plan from its own branch
	tip, err := repo.Tip(ctx, s.Spec.Branch)
	if gone := err != nil; !s.Finished() {
		if committed, _, _ := repo.Show(ctx, s.Spec.Base, tasks.Path); unseen && !gone && string(committed) != string(raw) {
			return false, fmt.Errorf("%s differs here from the plan that is being run on %s: `git switch %[2]s`, and make the change there", tasks.Path, s.Spec.Branch)
		}
		return false, nil
	} else if gone {
		return open, nil
	}
	merged, err := repo.IsAncestor(ctx, tip, "HEAD")
	return unseen || open && merged && tip != s.Spec.Base, err
}

// checkPlace makes sure that a resumed spec has its branch, and in place, its checkout.
func checkPlace(ctx context.Context, repo *git.Repo, s state.Spec, interrupted bool) error {
	if !repo.HasBranch(ctx, s.Branch) {
		if err := repo.Switch(ctx, s.Branch); err != nil {
			return err
		}
	}
	if !s.InPlace {
		return nil
	}
	if branch, err := repo.Branch(ctx); err != nil || branch != s.Branch {
		return cmp.Or(err, fmt.Errorf("--in-place works in the checkout: `git switch %s` first", s.Branch))
	}
	changed, err := repo.Uncommitted(ctx)
	if changed = withoutSpecFiles(s, changed); err == nil && len(changed) > 0 && !interrupted {
		return notClean(changed)
	}
	return err
}
