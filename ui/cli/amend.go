package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"flowgate/flow/control"
	"flowgate/spec/plan"
	"flowgate/state"
)

func amendCommand() *cobra.Command {
	var drop bool
	cmd := &cobra.Command{
		Use:   "amend [TASK] [FIELD] [VALUE...]",
		Short: "Change or drop what was added to the plan",
		Long: `Change or drop what the planner added to the plan that waits at the tasks gate.
Your own file is not touched, and no agent is called.

A task's fields are files, depends, verify, kind and criteria. The project's are
setup, build and quality, which take no task. Give each criterion or quality
command as an argument of its own.

With --drop and no field, all that was added to the task is dropped, and it runs
as the plan has it.`,
		Example: `  flowgate amend 1.3 depends 1.1 1.2
  flowgate amend 1.3 verify "npm test -- cart"
  flowgate amend --drop 1.3 verify
  flowgate amend setup "npm ci --prefix web"`,
		Args: argCount(1, math.MaxInt),
	}
	cmd.Flags().BoolVar(&drop, "drop", false, "drop the field, or with none, all that was added to the task")
	return steerCommand(cmd, func(s *state.State, args []string) (steerRequest, error) {
		d, err := atGate(s)
		if err != nil {
			return steerRequest{}, err
		}
		if d.Phase != state.PhaseTasks {
			return steerRequest{}, fmt.Errorf("%s is at its gate, and only a plan has additions", d.Path)
		}
		amend, err := amendment(args, drop)
		if drop {
			return steerRequest{amend, "Dropped. The plan still waits for your approval."}, err
		}
		return steerRequest{amend, "Changed. The plan still waits for your approval."}, err
	})
}

func amendment(args []string, drop bool) (control.Command, error) {
	c := control.Command{Verb: control.Amend}
	if !slices.Contains([]plan.Field{plan.AddedSetup, plan.AddedBuild, plan.AddedQuality}, plan.Field(strings.ToLower(args[0]))) {
		c.Card, args = args[0], args[1:]
	}
	if len(args) > 0 {
		c.Field, args = plan.Field(strings.ToLower(args[0])), args[1:]
	}
	switch c.Field {
	case plan.AddedCriteria, plan.AddedQuality:
		c.Text = strings.Join(args, "\n")
	case plan.AddedFiles, plan.AddedDepends:
		c.Text = strings.Join(args, ", ")
	default:
		if c.Text = strings.Join(args, " "); len(args) > 1 {
			return c, errors.New("give the value as one argument, in quotes")
		}
	}
	switch {
	case drop && len(args) > 0:
		return c, errors.New("--drop takes no value")
	case !drop && strings.TrimSpace(c.Text) == "":
		return c, errors.New("give a field and its new value, or pass --drop")
	}
	return c, nil
}
