package agent

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/agent/instructions"
	"flowgate/flow/proc"
	"flowgate/spec/skill"
)

// checkouts returns the spec's checkout and, if that is a linked worktree, the main
// one too, since the user's ignored files are usually only there.
func (c Call) checkouts() []string {
	if c.Checkout == "" {
		return nil
	}
	if main := filepath.Dir(c.GitDir); filepath.Base(c.GitDir) == ".git" && realPath(main) != realPath(c.Checkout) {
		return []string{c.Checkout, main}
	}
	return []string{c.Checkout}
}

// settingsFolder is a folder of the user's checkout that may hold an agent program's settings.
type settingsFolder struct {
	path string
	rel  string // from the top of the repository, which is "."
}

// settingsFolders lists the folders whose settings limit the call, from the top of the
// repository down to the subproject: a person would start the program in one of them.
func (c Call) settingsFolders() (folders []settingsFolder) {
	for rel := filepath.Clean(c.Subproject); ; rel = filepath.Dir(rel) {
		for _, root := range c.checkouts() {
			folders = append(folders, settingsFolder{filepath.Join(root, rel), rel})
		}
		if rel == filepath.Dir(rel) {
			slices.Reverse(folders)
			return folders
		}
	}
}

// patternBelow returns a gitignore pattern that was written in a folder, from the top of the repository.
func patternBelow(folder, pattern string) string {
	if !strings.Contains(strings.TrimSuffix(pattern, "/"), "/") {
		pattern = "**/" + pattern // a bare name matches at any depth
	}
	return literalPattern(folder) + "/" + strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
}

// inPlace reports whether the agent works in the user's own checkout.
func (c Call) inPlace() bool { return c.Checkout != "" && realPath(c.Dir) == realPath(c.Checkout) }

// Skills returns the skills that an agent may use, of the project at root and of the user. A nil env means ours.
func Skills(root string, env []string) []skill.Skill {
	claudeDir, _ := ClaudeFiles(env)
	return slices.DeleteFunc(skill.Discover(root, proc.Getenv(env, "HOME"), claudeDir), func(s skill.Skill) bool { return s.Manual })
}

// instructions returns what the project and the user have written for agents,
// except for the texts that the program loads by itself.
func (t *turn) instructions(ctx context.Context, loaded ...string) string {
	if t.Checkout == "" {
		return ""
	}
	return instructions.Text(ctx, instructions.Request{
		Checkouts: t.checkouts(), Lane: t.Dir, Prompt: t.Prompt, Loaded: loaded, Skills: t.skills,
	})
}

// fullPrompt is the prompt for a program that takes no system prompt: the project's
// instructions go first. A resumed conversation has them already.
func (t *turn) fullPrompt(ctx context.Context, loaded ...string) string {
	if t.Resume == "" {
		if text := t.instructions(ctx, loaded...); text != "" {
			return text + "# Your job\n\n" + t.Prompt
		}
	}
	return t.Prompt
}

// skillDirs lists the folders of the skills that the lane does not have.
func (t *turn) skillDirs() (dirs []string) {
	for _, s := range t.skills {
		if rel, err := filepath.Rel(t.Checkout, s.Path); err != nil || !filepath.IsLocal(rel) || !exists(filepath.Join(t.Dir, rel)) {
			dirs = append(dirs, filepath.Dir(s.Path), realPath(filepath.Dir(s.Path)))
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}

// readable lists the folders outside its lane that any role may read: skills, and
// the source of dependencies and toolchains.
func (t *turn) readable() []string {
	return slices.Concat(t.skillDirs(), WritableCaches(t.program.Env), toolchainDirs(t.program.Env))
}

// limitsNotApplied ends a call that would otherwise run with more access than the project gives.
func limitsNotApplied(err error) Result {
	return Result{Outcome: Failed, Silent: true, Detail: "the project's limits could not be passed on to the agent: " + err.Error()}
}
