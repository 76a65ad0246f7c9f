package agent

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"flowgate/flow/proc"
	"flowgate/state"
)

// geminiReading tells a role that may run no other command how to read outside its lane.
const geminiReading = "Your file tools cannot leave the working directory. To read the source of a dependency or a standard library, " +
	"run `ls`, `cat`, `head`, `tail` or `grep -rn` on absolute paths, with no variable or wildcard, in these folders: %s.\n\n"

// geminiDiff replaces diff.external, which Gemini CLI sets to an empty name, so that
// every `git diff` fails. It is set through env(1), as package proc drops the variable.
const geminiDiff = `GIT_EXTERNAL_DIFF=f() { diff -u -L "a/$1" -L "b/${8:-$1}" -- "$2" "$5"; true; }; f`

// runGemini makes one call to Gemini CLI.
func (a acpAgent) runGemini(ctx context.Context, c Call) Result {
	s := newSession(a.begin(c))
	dir, err := os.MkdirTemp("", "flowgate-gemini-")
	if err != nil {
		return limitsNotApplied(err)
	}
	defer os.RemoveAll(dir)
	policy, err := a.geminiPolicy(c, dir)
	if err != nil {
		return limitsNotApplied(err)
	}
	unhide, err := hideFromGemini(c)
	if err != nil {
		return limitsNotApplied(err)
	}
	defer unhide()
	l := launch{args: slices.Concat([]string{"/usr/bin/env", geminiDiff}, a.args(geminiFlags(s.turn)...), policy)}
	if a.confined() {
		// It runs each command with `bash -c`, from PATH. A script file is exempt,
		// because version managers start Gemini CLI itself through one.
		shell, err := confinedShell{shell: "bash", exempt: "[!-]*"}.install(s.turn)
		if err != nil {
			return a.notConfined(ctx, err)
		}
		defer os.RemoveAll(filepath.Dir(shell))
		l.env = append(ConfinedEnv(a.Env, c.Dir), "PATH="+filepath.Dir(shell)+":"+proc.Getenv(proc.Environ(a.Env, c.Env...), "PATH"))
	}
	began, prompt := time.Now(), plainPrompt(s.fullPrompt(ctx))
	if c.access() != builds && c.Resume == "" && c.Checkout != "" {
		prompt = fmt.Sprintf(geminiReading, strings.Join(s.readableDirs, ", ")) + prompt
	}
	log := tokenLog{parse: geminiRecordTokens}
	earlier, record := log.total(c.Resume), ""
	l.usageFromFile = func() state.Usage {
		if id := s.id.Load(); record == "" && id != nil {
			record = cmp.Or(a.geminiRecords(c.Dir, *id)...)
		}
		return tokensSince(earlier, log.total(record))
	}
	id, result := a.runProgram(ctx, s, l, prompt)
	// The protocol reports usage without the cached part, and not at all for a call that fails.
	result.Usage = cmp.Or(l.usageFromFile(), result.Usage)
	a.moveOutOfGeminiHistory(c, id, began, result)
	return result
}

func geminiFlags(t *turn) []string {
	flags := append(t.program.modelFlag(), "--acp", "--approval-mode", "default")
	// Its file tools refuse any other folder without asking. Package caches are left
	// out, because it would list them in its prompt and include them in every search.
	for _, dir := range t.skillDirs() {
		if !strings.Contains(dir, ",") {
			flags = append(flags, "--include-directories="+dir)
		}
	}
	return flags
}

func (a acpAgent) geminiHome() string {
	return filepath.Join(cmp.Or(proc.Getenv(a.Env, "GEMINI_CLI_HOME"), proc.Getenv(a.Env, "HOME")), ".gemini")
}

// geminiChats returns the folder in which Gemini CLI records the conversations held
// in dir, or nothing if it has never been started there.
func (a acpAgent) geminiChats(dir string) string {
	home := a.geminiHome()
	for path, name := range readJSON(home, "projects.json").Get("projects").Map() {
		if path == dir || path == realPath(dir) {
			return filepath.Join(home, "tmp", name.Str, "chats")
		}
	}
	return ""
}

// restoreForGemini puts a copy of a saved conversation where Gemini CLI finds it, and
// returns the copy's id. The file's date is in the past, because on loading, Gemini CLI
// overwrites the one that is named for the current minute.
func (a acpAgent) restoreForGemini(c Call, saved string) (id string, err error) {
	chats := a.geminiChats(c.Dir)
	record, err := os.ReadFile(c.Resume)
	if err != nil || chats == "" || !isID(saved) {
		return "", errors.Join(err, errors.New("the conversation cannot be restored"))
	}
	id = newUUID()
	record = bytes.ReplaceAll(record, []byte(saved), []byte(id))
	return id, writePrivate(filepath.Join(chats, "session-2000-01-01T00-00-"+id[:8]+".jsonl"), bytes.NewReader(record))
}

// geminiRecords returns the files of a session that was held in dir. The first has its conversation.
func (a acpAgent) geminiRecords(dir, id string) []string {
	if chats := a.geminiChats(dir); chats != "" && isID(id) {
		return glob(chats, "session-*-"+id[:8]+".jsonl")
	}
	return nil
}

// moveOutOfGeminiHistory saves a session's conversation if it is wanted, and removes it from the user's own history.
func (a acpAgent) moveOutOfGeminiHistory(c Call, id string, began time.Time, r Result) {
	records := a.geminiRecords(c.Dir, id)
	if len(records) > 0 {
		c.saveConversation(records[0], r)
	}
	if chats := a.geminiChats(c.Dir); chats != "" && !c.inPlace() {
		// Each start also leaves an empty session. In a lane, none is the user's.
		for _, path := range glob(chats, "session-*.jsonl") {
			if info, err := os.Stat(path); err == nil && info.ModTime().After(began) {
				records = append(records, path)
			}
		}
	}
	for _, path := range records {
		_ = os.Remove(path)
	}
}

// geminiRecordTokens is for a tokenLog. A message is recorded again when it changes.
func geminiRecordTokens(message gjson.Result) (id string, tokens state.Usage, ok bool) {
	counts := message.Get("tokens")
	count := func(kind string) int { return int(counts.Get(kind).Int()) }
	tokens = state.Usage{Input: count("input") - count("cached"), Output: count("output") + count("thoughts"), Cached: count("cached")}
	return message.Get("id").Str, tokens, counts.IsObject()
}
