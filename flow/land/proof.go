package land

import (
	"context"
	"errors"
	"slices"

	"flowgate/flow/check"
	"flowgate/flow/decide"
	"flowgate/flow/job"
	"flowgate/flow/lane"
	"flowgate/flow/ledger"
	"flowgate/spec/plan"
	"flowgate/state"
)

// ProofJob is the kind of the job that runs the final proof.
const ProofJob = "proof"

// proofRounds is how many red final proofs in a row a run may have. All but the last get fix tasks.
const proofRounds = 3

// Prover runs the final proof: every landed task's check and every quality command,
// on the branch's tip, in a lane that is set up from nothing.
type Prover struct {
	Branch *Branch
	// Excuse asks a reviewer which of some tasks' red checks later work has rightly outdated, and why.
	Excuse func(ctx context.Context, commit string, red []RedCheck) ([]state.TaskNote, error)
}

// RedCheck is a landed task's check that fails in the final proof.
type RedCheck struct {
	Task   string
	Result state.CheckResult
}

// Jobs returns the final proof if it is due.
func (p *Prover) Jobs(s *state.State) []job.Job {
	if !decide.ProofDue(s) {
		return nil
	}
	return []job.Job{{Key: job.Key{Kind: ProofJob}, Run: p.prove}}
}

// proofPlan is what a final proof runs.
type proofPlan struct {
	commit  string
	round   int
	apart   []string            // distinct commands that can run side by side
	servers [][]string          // for each group of tasks around a server, its commands in order
	tasks   map[string][]string // by command: the tasks whose check it is
	counts  map[string]bool     // the project's commands whose failure counts against the run
	bug     string              // the command that showed the bug
}

func planProof(s *state.State) *proofPlan {
	p := &proofPlan{commit: s.FinalProof.Commit, round: s.FinalProof.Round, tasks: map[string][]string{}, counts: map[string]bool{}}
	listed := map[string]bool{}
	add := func(command string) {
		if !listed[command] {
			listed[command], p.apart = true, append(p.apart, command)
		}
	}
	for _, command := range s.Commands.BuildAndQuality() {
		add(command)
		p.counts[command] = s.Counts(command)
	}
	if s.Before != nil && !s.Before.Green() {
		p.bug, p.counts[s.Before.Command] = s.Before.Command, true
		add(p.bug)
	}
	servers := map[string]int{}
	for _, c := range s.Cards {
		command := c.Check.Command
		if c.Status != state.Done || c.Proof == "" || command == "" || c.Kind == plan.Red {
			continue
		}
		// A judged check's exit status decides nothing, but one that was green should not turn red.
		counts := c.Superseded == "" && (!c.Check.Judged || c.After != nil && c.After.Green())
		if counts {
			p.tasks[command] = append(p.tasks[command], c.Key)
		}
		if c.Serves {
			if _, known := servers[c.Group]; !known {
				servers[c.Group], p.servers = len(p.servers), append(p.servers, nil)
			}
			p.servers[servers[c.Group]] = append(p.servers[servers[c.Group]], command)
		} else if counts {
			add(command)
		}
	}
	return p
}

func (p *Prover) prove(ctx context.Context) error {
	b := p.Branch
	var todo *proofPlan
	err := b.WithLock(ctx, func(tip string) error {
		return b.Ledger.Update(func(tx *ledger.Tx) error {
			if !decide.ProofDue(tx.State) {
				return nil // a task was reopened just now
			}
			if last := tx.FinalProof; last == nil || !last.Ended.IsZero() || tx.ProofOutdated || last.Commit != tip {
				tx.Record(&state.FinalProofStarted{Commit: tip})
			}
			todo = planProof(tx.State)
			return nil
		})
	})
	if err != nil || todo == nil {
		return err
	}
	ended := &state.FinalProofEnded{}
	if err := b.Checks.With(ctx, lane.Fresh, func(w *check.Workspace) error { return todo.run(ctx, w, ended) }); err != nil {
		return err
	}
	if todo.round < proofRounds {
		if err := p.excuse(ctx, todo, ended); err != nil {
			return err
		}
	}
	// What a person did to the branch meanwhile is picked up first, so that the run never depends on an outdated proof.
	return b.WithLock(ctx, func(string) error {
		return b.Ledger.Update(func(tx *ledger.Tx) error {
			if result := resultOf(ended, todo.bug); result != nil {
				tx.Record(&state.RealityChecked{After: true, Result: *result})
			}
			if todo.round < proofRounds && !tx.ProofOutdated && !tx.WorkLeft() {
				ended.Fixes = p.fixes(tx.State, ended.Failed)
			}
			for i := range ended.Results {
				if ended.Results[i].Green() {
					ended.Results[i].Output = ""
				}
			}
			tx.Record(ended)
			return nil
		})
	})
}

// run fills in the results, and the failures that count.
func (p *proofPlan) run(ctx context.Context, w *check.Workspace, ended *state.FinalProofEnded) (err error) {
	if len(p.apart)+len(p.servers) == 0 {
		return nil
	}
	err = w.Load(ctx, lane.Tree{Base: p.commit})
	failed, isFailure := errors.AsType[*check.PrepareFailed](err)
	switch {
	case isFailure && !failed.Build:
		ended.Results, ended.NotRun = []state.CheckResult{*failed.Result}, slices.Concat(p.apart, slices.Concat(p.servers...))
		ended.Failed = []state.ProofFailure{failureOf(w, failed.Result, "")}
		return nil
	case err != nil && !isFailure: // the build is among the commands below
		return err
	}
	if ended.Results, err = w.CheckAll(ctx, p.apart); err != nil {
		return err
	}
	for _, commands := range p.servers {
		results, err := w.CheckInOrder(ctx, commands)
		if ended.Results = append(ended.Results, results...); err != nil {
			return err
		}
	}
	for _, result := range ended.Results {
		switch tasks := p.tasks[result.Command]; {
		case result.Green():
		case p.counts[result.Command]:
			ended.Failed = append(ended.Failed, failureOf(w, &result, ""))
		case len(tasks) > 0:
			ended.Failed = append(ended.Failed, failureOf(w, &result, tasks[0]))
		}
	}
	return nil
}

func failureOf(w *check.Workspace, result *state.CheckResult, task string) state.ProofFailure {
	failure := state.ProofFailure{Command: result.Command, Task: task}
	if fault := w.Fault(result, ""); fault != nil {
		failure.Remedy = fault.Summary + ". " + fault.Remedy
	}
	return failure
}

func resultOf(ended *state.FinalProofEnded, command string) *state.CheckResult {
	if i := slices.IndexFunc(ended.Results, func(r state.CheckResult) bool { return r.Command == command }); i >= 0 {
		return &ended.Results[i]
	}
	return nil
}
