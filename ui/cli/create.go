package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"flowgate/flow/git"
	"flowgate/ui/text"
)

func initFlag(cmd *cobra.Command, create *bool) {
	cmd.Flags().BoolVar(create, "init", false, "make a git repository with an empty first commit here, if there is none")
}

// openOrCreate is openProject for a command that begins work. Where there is no
// repository, or no commit, it makes them if it was told to or if a person agrees.
func openOrCreate(ctx context.Context, create, mayAsk bool) (project, error) {
	p, err := openProject(ctx)
	notReady := err
	if err == nil {
		if _, noCommit := p.Repo.Tip(ctx, ""); noCommit == nil {
			return p, nil
		}
		notReady = p.Repo.Ready(ctx)
	}
	question := "Make an empty first commit in this repository?"
	switch here, _ := filepath.Abs("."); {
	case errors.Is(notReady, git.ErrNoCommits):
	case errors.Is(notReady, git.ErrNoRepository) && (create || !isHome(here)):
		question = "There is no git repository here. Make one in " + text.Line(here) + ", with an empty first commit?"
	default:
		return p, err
	}
	if !create && (!mayAsk || !confirmOnTerminal(ctx, question)) {
		return p, fmt.Errorf("%w; or have flowgate do that, by giving start or run the flag --init", notReady)
	}
	if err := git.Create(ctx, "."); err != nil {
		return p, err
	}
	return openProject(ctx)
}

func isHome(dir string) bool {
	home, _ := os.UserHomeDir()
	return dir == home || dir == "/"
}

// confirmOnTerminal asks a question on the terminal. Anything but a yes is a no.
func confirmOnTerminal(ctx context.Context, question string) bool {
	fmt.Fprint(os.Stderr, question, " No file is added. [y/N] ")
	answered := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answered <- answer
	}()
	select {
	case answer := <-answered:
		return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
	case <-ctx.Done():
		return false
	}
}
