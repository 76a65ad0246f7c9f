package changes_test

import (
	"fmt"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"flowgate/flow/control"
	"flowgate/flow/git/gittest"
	"flowgate/spec/plan"
	"flowgate/state"
	"flowgate/ui/changes"
	"flowgate/ui/kit"
	"flowgate/ui/uitest"
)

const refresh = "package auth\n\nfunc Rotate(old string) string {\n\treturn old\n}\n"

// branch is a finished run whose task 2.1 wrote the files, in a real repository.
type branch struct {
	*uitest.Driver
	repo *gittest.Repo
	run  *uitest.Run
	t    testing.TB
}

func open(t testing.TB, files ...string) branch {
	repo := gittest.New(t, "README.md", "hello\n")
	repo.Git("switch", "-qc", "feat/oauth-login")
	repo.Commit("Rotate\n\nFlowgate-Task: oauth-login/2.1", files...)
	run := uitest.Running().Finish().Add(&state.Configured{Root: repo.Dir})
	run.Reply = func(c control.Command) ([]state.Body, error) {
		switch c.Verb {
		case control.CommentOnCode:
			return []state.Body{&state.ChangeRequested{ChangeRequest: state.ChangeRequest{
				ID: len(run.Events()) + 1, Source: state.FromComment, By: uitest.Viewer, Text: c.Text, CodeLine: c.Place, Quote: c.Quote, Held: true,
			}}}, nil
		case control.SeenFile:
			return []state.Body{&state.FileSeen{Path: c.Place.File, Version: c.Hash, By: uitest.Viewer}}, nil
		default:
			return nil, nil
		}
	}
	return branch{uitest.Drive(t, run, func(c *kit.Context) kit.Screen { return changes.New(c) }), repo, run, t}
}

func (b branch) last() control.Command {
	b.t.Helper()
	sent := b.run.Sent()
	if len(sent) == 0 {
		b.t.Fatal("nothing was sent")
	}
	return sent[len(sent)-1]
}

// propose answers the first request with task 2.4.
func (b branch) propose() {
	id := b.Context.State.Changes.Requests[0].ID
	task := plan.Added(plan.Task{ID: "2.4", Title: "Take a context " + uitest.Awkward, Check: plan.Check{Text: "`go test ./ctx`", Command: "go test ./ctx"}}, 0)
	b.Add(&state.ChangesSubmitted{Requests: []int{id}}, &state.ChangesProposed{Proposal: state.Proposal{
		Hash: "abc", Tasks: []plan.Task{task}, Answers: []state.Answer{{Request: id, Tasks: []string{"2.4"}}},
	}})
}

func TestAQuestionAboutTheNewTasksIsAnsweredAtTheirGateAndCanReviseThem(t *testing.T) {
	b := open(t, "auth/refresh.go", refresh)
	b.Press("c").Type("take a context").Press("enter")
	b.propose()

	b.Press("@").Type("Why?").Press("enter")
	asked := b.last()
	b.Add(&state.InquiryMade{ID: 900, Subject: state.Subject{Document: asked.Document, Quote: asked.Quote}, Text: asked.Text, By: uitest.Viewer},
		&state.InquiryAnswered{Inquiry: 900, Text: "To cancel it. " + uitest.Awkward})

	b.Sees("you: Why?", "To cancel it.").FitsEverySize().Press("M")
	if sent := b.last(); sent.Verb != control.ReviseChanges || !strings.Contains(sent.Text, "To cancel it.") {
		t.Errorf("sent %+v", sent)
	}
}

// land commits files as the work of task 2.4.
func (b branch) land(files ...string) {
	b.repo.Commit("Context\n\nFlowgate-Task: oauth-login/2.4", files...)
	b.run.Dispatch("2.4").Land("2.4")
	b.Add()
}

func TestAHunkShowsItsTaskAndThatTasksProof(t *testing.T) {
	b := open(t, "auth/refresh.go", refresh)
	b.Sees("auth/refresh.go · new", "3 + func Rotate", "2.1 Rotate refresh tokens", "✓ checked", "1 file +5")
	b.Press("j", "j").Sees("failed before, passes after: go test ./auth").FitsEverySize()
}

func TestACommentFollowsItsLineAndShowsWhatBecameOfIt(t *testing.T) {
	b := open(t, "auth/refresh.go", refresh, "other.txt", "untouched\n")
	b.Press("/").Type("func rot").Press("enter", "esc", "c").Type("take a context").Press("enter")
	if c := b.last(); c.Place != (state.CodeLine{File: "auth/refresh.go", Line: 3}) || c.Quote != "func Rotate(old string) string {" {
		t.Fatalf("sent %+v", c)
	}
	b.Sees("you: take a context", "not sent yet").Press("r")
	if b.last().Verb != control.SubmitChanges {
		t.Fatalf("sent %+v", b.last())
	}

	b.propose()
	since := b.repo.Git("rev-parse", "HEAD")
	b.Add(&state.BranchRewritten{Tip: since}, &state.ChangesApproved{Hash: "abc", By: "ada"}).Sees("planned as task 2.4")
	b.land("auth/refresh.go", "// Package auth rotates tokens.\n"+refresh)
	if text := b.Text(); !strings.Contains(lineAfter(text, "4 + func Rotate"), "take a context") {
		t.Errorf("the comment has left its line:\n%s", text)
	}
	b.Sees("landed as", " in task 2.4", "other.txt")
	b.Press("d").Sees("last round: 1 file +1", "Package auth rotates").Lacks("other.txt")
	b.Press("d").Sees("other.txt")

	b.repo.Commit("By hand", "auth/refresh.go", strings.Replace(refresh, "old string", "ctx Context, old string", 1))
	b.Send(kit.Changed{}).Send(kit.Changed{Shown: true}).Sees("which has changed", "no task").FitsEverySize()
}

func lineAfter(text, line string) string {
	_, rest, _ := strings.Cut(text, line)
	return strings.SplitN(rest+"\n\n", "\n", 3)[1]
}

func TestAKeyTypedAheadDoesNotApproveNewTasks(t *testing.T) {
	b := open(t, "auth/refresh.go", refresh)
	b.Press("c").Type("why?").Press("enter")
	b.propose()
	b.Press("a").Sees("Tasks gate: 1 new task", "2.4  go test ./ctx").FitsEverySize()
	if b.last().Verb == control.ApproveChanges {
		t.Fatal("it was approved unread")
	}
	b.Context.Now = b.Context.Now.Add(kit.MinReadTime)
	if b.Press("a"); b.last().Verb != control.ApproveChanges || b.last().Hash != "abc" {
		t.Errorf("sent %+v", b.last())
	}
}

func TestAReplyWithNoTaskComesIntoView(t *testing.T) {
	b := open(t, "long.txt", strings.Repeat("line\n", 100)).Press("G")
	b.Add(&state.ChangeRequested{ChangeRequest: state.ChangeRequest{ID: 99, Source: state.FromPerson, By: uitest.Viewer, Text: "Make it blue"}}).Lacks("Make it blue")
	b.Add(&state.ChangesProposed{Proposal: state.Proposal{Answers: []state.Answer{{Request: 99, Reply: "It is blue already."}}}}).Sees("declined: It is blue already.")
}

func TestASeenFileIsFoldedUntilItChanges(t *testing.T) {
	b := open(t, "a.txt", "first\n", "b.txt", "second\n")
	b.Press(" ").Sees("a.txt · new · seen", "1 of 2 files seen", "second").Lacks("first")
	b.repo.Commit("By hand", "a.txt", "first, again\n")
	b.Send(kit.Changed{}).Send(kit.Changed{Shown: true}).Sees("first, again").Lacks("seen")
}

func TestGeneratedFilesOpenOnRequestAndBinaryOnesNever(t *testing.T) {
	b := open(t, "go.sum", "module v1 h1:abc\n", "logo.png", "\x00\x01")
	b.Sees("go.sum · new · generated", "logo.png · new · binary").Lacks("h1:abc")
	b.Press("enter").Sees("h1:abc").Press("J", "enter")
	if !strings.Contains(b.Flash.Text, "no lines to show") {
		t.Errorf("it said %q", b.Flash.Text)
	}
}

func TestOneKeyAcceptsAFindingAndTabKeepsTheReadersPlace(t *testing.T) {
	b := open(t, "auth/refresh.go", refresh)
	b.Press("G").Add(&state.RoundStarted{Review: 2}, &state.RoundEnded{
		Review: 2, Verdict: state.Pass, Status: state.ReviewPassed, Findings: []state.Finding{{Title: "--help needs no flags", Detail: uitest.Awkward, Spec: true}},
	})
	b.Press("shift+tab").Sees("--help needs no flags").FitsEverySize().Press("a")
	if b.last().Verb != control.AcceptSuggestion || b.last().Text == "" {
		t.Fatalf("sent %+v", b.last())
	}
	b.Press("tab", "c").Sees("Comment on auth/refresh.go:5")
}

func TestNoEscapeOfADiffReachesTheTerminalAndNoneIsHidden(t *testing.T) {
	name := "\x1b[31m名\n.go"
	b := open(t, name, "func \x1b]0;x\aF() {\r\n\t// "+uitest.Awkward+"\r\n"+strings.Repeat("长", 3000)+"\r\n\u009b2J\x7f")
	b.Sees("␛[31m名␊.go", "␛]0;x␇", "‹U+202E›").FitsEverySize()
	b.Press("j", "j", "c").Type("x").Press("enter", "G").FitsEverySize()
	for range 3 {
		b.Press("tab").FitsEverySize()
	}
}

func TestAReadOnlyViewerCanOnlyRead(t *testing.T) {
	b := open(t, "auth/refresh.go", refresh)
	b.Context.ReadOnly = true
	if b.Press("c", "+", " "); b.Context.Dialog != nil || len(b.run.Sent()) > 0 || !b.Flash.Failed {
		t.Errorf("sent %+v", b.run.Sent())
	}
}

func TestABranchThatCannotBeReadSaysWhy(t *testing.T) {
	b := open(t, "a.txt", "x\n")
	b.repo.Git("branch", "-qm", "renamed")
	b.Send(kit.Changed{}).Send(kit.Changed{Shown: true}).Sees("cannot find the branch feat/oauth-login")
}

func manyFiles() (files []string) {
	for i := range 500 {
		files = append(files, fmt.Sprintf("pkg%03d/file.go", i), fmt.Sprintf("package pkg%03d\n", i)+strings.Repeat("\nfunc F(a, b int) int { return a + b } // sum\n", 50))
	}
	return files
}

func TestInALargeDiffKeysDrawAtOnceAndOnlyTheFilesInViewAreTraced(t *testing.T) {
	b := open(t, manyFiles()...)
	b.Resize(160, 46).Sees("500 files +50500")
	// The command that the key returns is not run, so whatever shows needed no git.
	_ = b.Context.Press(b.Screen, uitest.Key("K"))
	pending := b.Context.Press(b.Screen, uitest.Key("G"))
	b.Sees("pkg499/file.go", "101 + func F").Lacks("Rotate refresh")
	if again := b.Context.Press(b.Screen, uitest.Key("K")); pending == nil || again != nil {
		t.Error("there should be just one command at a time")
	}
	b.Send(pending()).Sees("2.1 Rotate refresh")
	b.Press("o").Type("pkg250").Press("enter").Sees("package pkg250")
	b.Send(tea.MouseMsg{X: 5, Y: 5, Button: tea.MouseButtonLeft, Action: tea.MouseActionPress}).Sees("package pkg252").Lacks("package pkg250")
}

// BenchmarkKey is one key and its frame, in a diff of 500 files and 50,000 lines.
func BenchmarkKey(b *testing.B) {
	screen := open(b, manyFiles()...).Resize(160, 46)
	for b.Loop() {
		_ = screen.Context.Press(screen.Screen, uitest.Key("j"))
		screen.Screen.View()
	}
}
