package attempt

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/agent/reply"
	"flowgate/flow/check"
	"flowgate/flow/git"
	"flowgate/flow/land"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/spec/card/excerpt"
	"flowgate/spec/doc"
	"flowgate/state"
)

// mergeTries is how many builders get a merge's conflicts before a person does.
const mergeTries = 3

// Merge merges a remote's commit into the branch, and has a builder resolve the conflicts.
// If that can't be done, the branch stays as it was and following ends with the reason.
func (ws *Workers) Merge(ctx context.Context, request state.MergeRequested) error {
	m, err := ws.Branch.DraftMerge(ctx, request)
	switch {
	case err != nil:
	case len(m.Conflicts) == 0:
		err = ws.Branch.FinishMerge(ctx, m, m.Draft)
	default:
		err = ws.resolve(ctx, m)
	}
	_, refused := errors.AsType[*land.MergeRefused](err)
	_, inTheWay := errors.AsType[*git.InTheWay](err)
	if !refused && !inTheWay {
		return err
	}
	why := fmt.Sprintf("%s was not merged into %s: %s", request.Branch, ws.Branch.Spec.Branch, excerpt.Line(ws.Lanes.Redact(err.Error())))
	return ws.Ledger.Record(&state.FollowEnded{Result: state.FollowWaits, Why: []string{why}})
}

// resolution is the work on one merge's conflicts.
type resolution struct {
	*Workers
	merge   land.Merge
	work    string // the last builder's files, on the draft
	problem string // what was wrong with them
}

func (ws *Workers) resolve(ctx context.Context, m land.Merge) error {
	r := &resolution{Workers: ws, merge: m}
	for range mergeTries {
		err := ws.Checks.WithPrivate(ctx, lane.ForAgents, func(space *check.Workspace) (err error) {
			r.problem, err = r.try(ctx, space)
			return err
		})
		if err == nil && r.problem == "" {
			err = ws.Branch.FinishMerge(ctx, m, r.work)
		}
		if refused, ok := errors.AsType[*lane.HookRefused](err); ok {
			r.problem = refused.Error()
		} else if err != nil || r.problem == "" {
			return err
		}
	}
	return &land.MergeRefused{Why: fmt.Sprintf("%d builders did not resolve the conflicts in %s; merge it yourself. The last problem: %s",
		mergeTries, strings.Join(m.Conflicts, ", "), excerpt.Headline(ws.Lanes.Redact(r.problem)))}
}

// try has one builder resolve the conflicts, and returns what is wrong with the result.
func (r *resolution) try(ctx context.Context, space *check.Workspace) (problem string, err error) {
	text, err := r.Prompts.Merge(prompt.Merge{
		Spec: ledger.Read(r.Ledger, r.Files.About), Branch: r.merge.Branch, Base: r.merge.Base, Ours: r.merge.Ours, Theirs: r.merge.Commit, Files: r.merge.Conflicts, Problem: r.problem,
	})
	if err != nil {
		return "", err
	}
	result, err := r.call(ctx, space, agent.Builder, text)
	if err != nil {
		return "", err
	}
	if err := r.save(ctx, space); errors.Is(err, lane.ErrVoid) {
		return err.Error(), nil
	} else if err != nil {
		return "", err
	}
	// A phrase that seems to contradict the signal is for the evaluator to weigh.
	if said := reply.Build(result.Message, "", "merge conflict"); !calls.Answered(result) || !said.Complete && said.Contradiction == "" {
		return cmp.Or(said.Question, said.Report, result.Detail, "the builder did not say that it had finished"), nil
	}
	if left, err := r.Branch.Unresolved(ctx, r.merge, r.work); err != nil || len(left) > 0 {
		return "conflict markers remain in " + strings.Join(left, ", "), err
	}
	if leaks, err := r.Lanes.FindLeaks(ctx, r.merge.Draft, r.work); err != nil || len(leaks) > 0 {
		return "the resolution holds a value from a secrets file, which must never be committed", err
	}
	return r.judge(ctx, space)
}

func (r *resolution) call(ctx context.Context, space *check.Workspace, role agent.Role, text string) (agent.Result, error) {
	if err := space.LoadAnyway(ctx, lane.Tree{Base: r.merge.Draft, Work: r.work}); err != nil {
		return agent.Result{}, err
	}
	return r.Calls.Call(ctx, calls.Request{Role: role, Label: r.merge.CallLabel(), Lane: space.Use(), Prompt: text})
}

// save keeps only the conflicting files. Nobody reviews a merge commit, so it must hide no other change.
func (r *resolution) save(ctx context.Context, space *check.Workspace) error {
	ref := r.Branch.NewRef("merge")
	saved, err := space.Lane.Save(ctx, r.merge.Draft, ref)
	if err != nil {
		return err
	}
	tree, err := r.Repo.Graft(ctx, r.merge.Draft, saved.Commit, git.NewPaths(r.merge.Conflicts...))
	if err == nil {
		r.work, err = r.Repo.Store(ctx, tree, r.merge.Draft, ref)
	}
	return err
}

// judge asks the evaluator, since checks would not notice if a side with no test were simply dropped.
func (r *resolution) judge(ctx context.Context, space *check.Workspace) (problem string, err error) {
	diff, err := r.Repo.Changes(ctx, r.merge.Draft, r.work, state.PatchLimit)
	if err != nil {
		return "", err
	}
	text, err := r.Prompts.Evaluator(prompt.Evaluator{
		Spec: ledger.Read(r.Ledger, r.Files.About), TaskID: "merge", Base: r.merge.Draft, Files: r.merge.Conflicts, Diff: diff.Patch, DiffCut: diff.Cut,
		Task: fmt.Sprintf("Resolve the conflicts of merging %s (%s) into this branch (%s), in %s. The two parted at %s.",
			r.merge.Branch, r.merge.Commit, r.merge.Ours, strings.Join(r.merge.Conflicts, ", "), r.merge.Base),
		Criteria: []doc.Criterion{
			{ID: "H1", Text: "Each conflicting file keeps what both sides meant: neither side's change is dropped, unless the other replaces it"},
			{ID: "H2", Text: "No part of a conflict marker remains, and nothing is added that the merge does not need"},
		},
	})
	if err != nil {
		return "", err
	}
	result, err := r.call(ctx, space, agent.Evaluator, text)
	switch said := reply.Evaluation(result.Message); {
	case !calls.Answered(result) || said.Verdict == state.Silent:
		return cmp.Or(result.Detail, "the evaluator gave no verdict"), err
	case said.Verdict != state.Pass:
		return "the evaluator rejects it: " + calls.Tail(result.Message, 2*messageKept), err
	}
	return "", err
}
