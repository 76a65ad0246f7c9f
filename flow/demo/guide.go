package demo

import (
	"flowgate/flow/control"
	"flowgate/state"
)

// Guide is what the demo adds to the screens and the summaries. They show whichever
// fields are set, and a real spec has none, so no screen tests for the demo.
type Guide struct {
	Label, ShortLabel string // in the header, the short one where the window is narrow
	Disclaimer        string // where a log or a report begins
	Welcome           string // above the first question
	ReviewHint        string // beside the summary's key for the Changes screen

	// Comment is offered on the Changes screen, with its hint, until it has been made.
	Comment     control.Command
	CommentHint string

	NextSteps   []Step // take the place of the usual ones once the run is complete
	StopsOnQuit bool   // the work ends when its last viewer quits
}

// Step is a command to run in the scratch project, and what it is for.
type Step struct{ Why, Command string }

// GuideFor returns the guide for a spec, which is empty unless the spec is the demo's.
func GuideFor(spec state.Spec) Guide {
	if !spec.Demo {
		return Guide{}
	}
	return Guide{
		Label: "replayed agent", ShortLabel: "demo",
		Disclaimer: "This is a demo: the agent is a replay. Git and the checks are real.",
		Welcome: "This is a demo on punch, a scratch timesheet project. The agent is a replay; git, the checks and these screens are real. " +
			"Press enter through the questions, then a to approve each document. At the design, try @ to ask: " + story().Question,
		ReviewHint:  "the last step: review the changes, and turn a comment into a commit",
		Comment:     CodeComment(),
		CommentHint: "Try it: press c here, then enter, then r.",
		NextSteps: []Step{
			{"try what was built", "./punch report 2026-08"},
			{"read how it went", "flowgate report"},
			{"then, in a repository of your own", `flowgate start "GOAL"`},
		},
		StopsOnQuit: true,
	}
}
