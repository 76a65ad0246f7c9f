package cli

import (
	"os"
	"strings"
	"testing"
)

func TestThePickerInstallsWhatWasTickedAndNothingWhenLeft(t *testing.T) {
	u := newUser(t)
	u.sh(`mkdir "$WORK/bin"
		printf '#!/bin/sh\necho "$*" >>"$WORK/ran"; echo []' >"$WORK/bin/claude"
		chmod +x "$WORK/bin/claude"`)
	u.env = append(u.env, "PATH="+u.work+"/bin:"+os.Getenv("PATH"))
	left := u.opens("setup").sees("Will run").types(" ").sees("enter apply").types("q")
	if err := left.program.Wait(); err != nil {
		t.Fatal(err)
	}
	u.opens("setup").sees("Will run").types("j").sees("harsh").types(" ").sees("enter apply").types("\r").sees("Done.")
	if ran := u.sh(`grep install "$WORK/ran"`); strings.TrimSpace(ran) != "plugin install pua@pua-skills --scope user" {
		t.Errorf("ran %q", ran)
	}
}
