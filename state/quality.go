package state

import (
	"slices"
	"time"
)

// BuildAndQuality lists the commands that should pass on every commit: the build, and the quality commands.
func (c Commands) BuildAndQuality() []string {
	if c.Build == "" || slices.Contains(c.Quality, c.Build) {
		return c.Quality
	}
	return append([]string{c.Build}, c.Quality...)
}

// Counts reports whether a failure of the build or of a quality command is held
// against the run. That is so from the first time that the command is green.
func (s *State) Counts(command string) bool { return s.passed[command] }

func (s *State) notePassed(result *CheckResult) {
	if result == nil || !result.Green() || !slices.Contains(s.Commands.BuildAndQuality(), result.Command) {
		return
	}
	if s.passed == nil {
		s.passed = map[string]bool{}
	}
	s.passed[result.Command] = true
}

// Preparing is a set-up or build command that is running in a lane.
type Preparing struct {
	Command string
	Since   time.Time
}

// LanePreparing says that a set-up or build command has started in a lane, or with no Command, has ended.
type LanePreparing struct {
	Lane    string `json:"lane"`
	Command string `json:"command,omitzero"`
}

func (e *LanePreparing) apply(s *State, at time.Time) error {
	if delete(s.Preparing, e.Lane); e.Command != "" {
		if s.Preparing == nil {
			s.Preparing = map[string]Preparing{}
		}
		s.Preparing[e.Lane] = Preparing{e.Command, at}
	}
	return nil
}
