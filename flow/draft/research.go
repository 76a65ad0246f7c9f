package draft

import (
	"context"
	"errors"
	"path/filepath"
	"slices"

	"flowgate/flow/agent"
	"flowgate/flow/agent/calls"
	"flowgate/flow/agent/prompt"
	"flowgate/flow/git"
	"flowgate/flow/job"
	"flowgate/flow/ledger"
	"flowgate/flow/specfiles"
	"flowgate/spec/doc"
	"flowgate/spec/skill"
	"flowgate/state"
)

// research runs the topics side by side, and then merges their parts. It begins
// during the interview, unless the job looks small and so may need none.
func (d *Drafter) research(s *state.State) []job.Job {
	if !s.Interview.Over && likelySmall(s) {
		return nil
	}
	var jobs []job.Job
	for _, topic := range s.Topics {
		if t := *topic; !t.Done && (t.Early || interviewSettled(s)) {
			jobs = append(jobs, job.Job{
				// A topic that was chosen again has a new key, which stops the call for the old one.
				Key: job.Key{Kind: "research", Name: t.Name + " " + t.Chosen.String()}, StopIfUnwanted: true,
				Run: func(ctx context.Context) error { return d.researchTopic(ctx, t) },
			})
		}
	}
	if len(jobs) == 0 && s.Interview.Over {
		return documentJob(writeJob, state.PhaseResearch, d.merge)
	}
	return jobs
}

// interviewSettled reports whether the interview has settled what research needs:
// what is left is the approach, the size and perhaps one last question.
func interviewSettled(s *state.State) bool {
	progress := s.Interview
	return progress.Over || progress.Enough || progress.Rounds >= closingRound || progress.Rounds >= openingRound && s.OpenQuestion() == nil
}

// restartResearch has the topics that depend on the interview's answers researched again.
func restartResearch(tx *ledger.Tx) {
	if !interviewSettled(tx.State) {
		return
	}
	again := &state.TopicsChosen{Restart: true}
	for _, t := range tx.Topics {
		again.Topics = append(again.Topics, state.Topic{Name: t.Name, Focus: t.Focus, Sections: t.Sections, Web: t.Web, Early: t.Early})
	}
	tx.Record(again)
}

func (d *Drafter) researchTopic(ctx context.Context, topic state.Topic) error {
	request := calls.Request{Role: agent.Explorer, Label: topic.Name, Output: filepath.Join(d.Branch.Spec.Dir, ".research-"+topic.Name+".md")}
	in := prompt.Research{Spec: ledger.Read(d.Ledger, d.Files.About), Topic: topic.Name, Focus: topic.Focus, Sections: topic.Sections, Output: request.Output}
	if topic.Web {
		request.Role = agent.Researcher
	} else {
		in.Related = d.Related()
	}
	in.Role = string(request.Role)
	var err error
	if request.Prompt, err = d.Prompts.Research(in); err != nil {
		return err
	}
	var written calls.Written
	for try := 0; try < 2 && written.Raw == nil; try++ {
		if written, err = d.ask(ctx, request, nil); err != nil {
			return err
		}
	}
	return d.Ledger.Update(func(tx *ledger.Tx) error {
		if now := tx.Topic(topic.Name); now != nil && now.Chosen.Equal(topic.Chosen) {
			tx.Record(&state.TopicResearched{Topic: topic.Name, Text: doc.Text(written.Raw)})
		}
		return nil
	})
}

func (d *Drafter) merge(ctx context.Context, phase state.Phase) error {
	written := &state.DocumentWritten{OfDocument: state.OfDocument{Document: phase}}
	d.Ledger.View(func(s *state.State) {
		var parts []doc.Part
		for _, topic := range s.Topics {
			parts = append(parts, doc.Part{Topic: topic.Name, Text: topic.Text, Missing: topic.Text == ""})
		}
		raw := []byte(doc.MergeResearch(s.Spec.Name, parts))
		written.Revision, written.Problems = specfiles.Revision(raw, false), specfiles.Lint(s, phase, raw)
	})
	if err := d.Files.Put(ctx, 0, written); !errors.Is(err, specfiles.ErrEdited) {
		return err
	}
	return nil
}

// MatchSkills is one pass of skill discovery. It leaves out the skills that are known already.
func MatchSkills(ctx context.Context, repo *git.Repo, text, pass string, known []state.Skill) *state.SkillsMatched {
	const most = 8
	matched := &state.SkillsMatched{}
	for _, m := range skill.Match(agent.Skills(repo.Root, nil), text) {
		if len(matched.Skills) < most && !slices.ContainsFunc(known, func(k state.Skill) bool { return k.Name == m.Skill.Name }) {
			matched.Skills = append(matched.Skills, state.Skill{
				Name: m.Skill.Name, Description: m.Skill.Description, Path: pathInLane(ctx, repo, m.Skill.Path), Keywords: m.Keywords, Pass: pass,
			})
		}
	}
	return matched
}

// pathInLane is the path by which an agent in a lane finds a file: the lane's own
// copy if the file is committed, and otherwise the original.
func pathInLane(ctx context.Context, repo *git.Repo, path string) string {
	if inside := specfiles.Relative(repo.Root, path); inside != path {
		if _, committed, _ := repo.Show(ctx, "HEAD", inside); committed {
			return inside
		}
	}
	return path
}

// matchSkillsAgain is the second pass of skill discovery, on the goal and the
// research's summary. It is made when the requirements are about to be written.
func (d *Drafter) matchSkillsAgain(ctx context.Context, writing state.Phase) error {
	if writing != state.PhaseRequirements {
		return nil
	}
	var text string
	var known []state.Skill
	d.Ledger.View(func(s *state.State) {
		text, known = s.Spec.Goal+"\n"+doc.Summary(d.Files.Text(s, state.PhaseResearch)), slices.Clone(s.Skills)
	})
	if matched := MatchSkills(ctx, d.Branch.Repo, text, "post-research", known); len(matched.Skills) > 0 {
		return d.Ledger.Record(matched)
	}
	return nil
}
