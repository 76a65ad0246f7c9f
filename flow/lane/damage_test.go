package lane_test

import (
	"os"
	"strings"
	"testing"

	"flowgate/flow/lane"
)

func TestResetRebuildsALaneThatGitCannotRestore(t *testing.T) {
	s := start(t, project(t), false)
	work := s.build("echo changed >a")
	// Root may write in a read-only folder, so for root the broken index is what stops git.
	s.agent.Sh(`echo broken >"$PWD.git/index"; chmod -R a-w .`)

	s.reset(lane.Tree{Base: s.base})

	same(t, "the file", s.agent.Read("a"), "a\n")
	same(t, "the saved work", s.checkout.Git("show", work+":a"), "changed")
}

func TestSaveNamesWhatGitCannotReadAndKeepsTheRest(t *testing.T) {
	s := start(t, project(t), false)
	s.agent.Sh("echo new >b; rm a; mkfifo a")
	want := "a"
	if os.Getuid() != 0 {
		s.agent.Sh("touch locked; chmod 0 locked")
		want = "a locked"
	}

	saved := s.save()

	same(t, "left behind", strings.Join(saved.Ignored, " "), want)
	same(t, "saved", s.checkout.Git("diff", "--name-only", s.base, saved.Commit), "b")
}
