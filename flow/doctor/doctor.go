// Package doctor finds what would stop or weaken a run, and says how to fix it.
// It calls no model, and runs nothing that a repository names unless it is asked to.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"flowgate/flow/agent/prompt"
	"flowgate/flow/detect"
	"flowgate/flow/git"
	"flowgate/spec"
	"flowgate/spec/experience"
	"flowgate/state/config"
)

// Level is how much a finding matters.
type Level string

// The levels.
const (
	OK        Level = "ok"
	Unchecked Level = "unchecked" // never shown as passed
	Warning   Level = "warning"   // a run would continue
	Problem   Level = "problem"   // a run would stop
)

// Finding is one thing that was looked at. The message of a warning or a problem includes the remedy.
type Finding struct {
	Topic   string `json:"topic"`
	Level   Level  `json:"level"`
	Message string `json:"message"`
}

// Report is all that was found.
type Report struct {
	Ready    bool            `json:"ready"` // there is no problem
	Findings []Finding       `json:"findings"`
	Settings []config.Origin `json:"settings"`
}

// topic makes the findings on one subject.
type topic string

func (t topic) is(level Level, format string, args ...any) Finding {
	return Finding{string(t), level, strings.TrimSpace(fmt.Sprintf(format, args...))}
}

func (t topic) stops(err error) Finding { return t.is(Problem, "%v", err) }

// Examine looks at this machine, and at the repository that contains dir, if any.
// With build, it runs the set-up, build and quality commands in a lane.
func Examine(ctx context.Context, dir string, build bool) Report {
	repo, findings := examineGit(ctx, dir)
	root := ""
	if repo != nil {
		root = repo.Root
	}
	settings, err := config.Load(root, config.Flags{})
	var agents, inRepo []Finding
	var slow sync.WaitGroup
	slow.Go(func() { agents = examineAgents(ctx, settings) })
	if repo != nil {
		inRepo = append(examineExperience(root), examineLanes(ctx, repo, detect.Subproject(ctx, repo, dir), settings, build)...)
	}
	slow.Wait()
	findings = slices.Concat(findings, agents, examineSettings(settings, err), examinePrompts(root), inRepo)
	return Report{
		Ready:    !slices.ContainsFunc(findings, func(f Finding) bool { return f.Level == Problem }),
		Findings: findings, Settings: settings.Origins(),
	}
}

// examineGit also opens the repository, if there is one that git can work in.
func examineGit(ctx context.Context, dir string) (*git.Repo, []Finding) {
	const program, identity, repository topic = "git", "identity", "repository"
	said, err := git.Runner{Dir: dir}.Run(ctx, "version")
	var major, minor int
	if _, unread := fmt.Sscanf(said, "git version %d.%d", &major, &minor); err != nil || unread != nil {
		return nil, []Finding{program.is(Problem, "git is missing or doesn't run: install git 2.31 or later")}
	} else if major < 2 || major == 2 && minor < 31 {
		return nil, []Finding{program.is(Problem, "%s is too old: install 2.31 or later", said)}
	}
	findings := []Finding{program.is(OK, "%s", strings.TrimPrefix(said, "git "))}
	if who, err := git.Identity(ctx, dir); err != nil {
		findings = append(findings, identity.stops(err))
	} else {
		findings = append(findings, identity.is(OK, "%s", who))
	}
	repo, err := git.Open(ctx, dir)
	if errors.Is(err, git.ErrNoRepository) {
		return nil, append(findings, repository.is(Unchecked, "none here: run this in your project to check it and its lanes"))
	} else if err == nil {
		err = repo.Ready(ctx)
	}
	if err != nil && !errors.Is(err, git.ErrNoIdentity) {
		return repo, append(findings, repository.stops(err))
	}
	return repo, append(findings, repository.is(OK, "%s", repo.Root))
}

func examineSettings(settings config.Settings, err error) (findings []Finding) {
	const t topic = "settings"
	if err != nil {
		for mistake := range strings.Lines(err.Error()) {
			findings = append(findings, t.is(Problem, "%s", mistake))
		}
	}
	for _, ignored := range settings.Ignored {
		findings = append(findings, t.is(Warning, "%s", ignored))
	}
	if findings == nil {
		return []Finding{t.is(OK, "no mistakes")}
	}
	return findings
}

func examinePrompts(root string) []Finding {
	const t topic = "prompts"
	prompts, err := prompt.Load(config.PromptDirs(root)...)
	if err != nil {
		return []Finding{t.stops(err)}
	}
	if overrides := prompts.Overrides(); len(overrides) > 0 {
		return []Finding{t.is(OK, "overridden by:\n%s", strings.Join(overrides, "\n"))}
	}
	return []Finding{t.is(OK, "all built in")}
}

func examineExperience(root string) (findings []Finding) {
	const t topic = "experience"
	library, err := experience.Open(spec.ExperienceDir(root))
	if err != nil {
		return []Finding{t.is(Warning, "%v: make it a folder that you can read", err)}
	}
	for _, damage := range library.Damaged() {
		findings = append(findings, t.is(Warning, "%v\nNo card gets this entry: correct the file, or delete it", damage))
	}
	if findings == nil {
		return []Finding{t.is(OK, "no damaged entries")}
	}
	return findings
}
