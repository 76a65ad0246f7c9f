package land_test

import (
	"fmt"
	"strings"
	"testing"

	"flowgate/flow/flowtest"
	"flowgate/state"
)

func TestANewCheckForALandedTaskIsShownAtTheGateAndProven(t *testing.T) {
	p := planned(t, "", task("1.1"))
	endsAs(t, state.Complete, p.Run(planFile))
	p.Write(planFile, strings.Replace(p.Read(planFile), "test -f 1.1.txt", "test -f 1.1.1.txt", 1))

	s := endsAs(t, state.Complete, p.Run(planFile))

	mentions(t, fmt.Sprint(s.Document(state.PhaseTasks).Briefing.Checks), "test -f 1.1.1.txt")
	equal(t, "what its fix made", p.Git("show", "HEAD:1.1.1.txt"), "1.1.1")
	flowtest.Equal(t, "the builders of 1.1", len(p.Prompts("builder", "1.1")), 1)
}

func TestAQualityCommandThatIsAddedWithAnEditOfAFinishedPlanIsProven(t *testing.T) {
	p := planned(t, "", task("1.1"))
	endsAs(t, state.Complete, p.Run(planFile))
	p.Configure("quality = ['test -f README.md']\n")
	p.Write(planFile, p.Read(planFile)+"A note.\n")

	s := endsAs(t, state.Complete, p.Run(planFile))

	mentions(t, fmt.Sprint(s.FinalProof.Results), "test -f README.md")
}
