package instructions

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"flowgate/flow/git"
	"flowgate/spec/doc"
)

// importDepth is how many imports in a row are followed, as in Claude Code.
const importDepth = 5

// names are the instruction files that a folder can have.
var names = []string{"CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md", "GEMINI.md", "CLAUDE.local.md", "AGENTS.override.md"}

var (
	codeSpan   = doc.Pattern("(?s)```.*?```|`[^`\n]*`")
	importLine = doc.Pattern(`(?:^|\s)@((?:\\ |\S)+)`)
)

// file is one file of instructions.
type file struct {
	path, text string
	scope      string // the folder or the patterns that it is for; empty for the whole project
}

// finder collects the files of one checkout.
type finder struct {
	root    string
	tracked map[string]bool // in lower case, as some file systems ignore case
	seen    map[string]bool // by scope and text, so that a copy or a link counts once
	visited map[string]bool // by scope and real path
	files   []file
}

// find returns the instruction files of the first checkout and of the folders above
// it, and the user's uncommitted files at the top of the others. It leaves out the
// texts in loaded, but not what they import.
func find(ctx context.Context, checkouts, loaded []string) []file {
	f := &finder{seen: map[string]bool{}, visited: map[string]bool{}}
	for _, text := range loaded {
		f.seen["\x00"+strings.TrimSpace(text)] = true
	}
	for i, root := range checkouts {
		folders := f.open(ctx, root)
		for _, name := range names {
			if own := f.isOwn(name); own || i == 0 {
				f.add(ctx, filepath.Join(root, name), "", own, 0)
			}
		}
		if i > 0 {
			continue
		}
		f.addRules(ctx, "")
		for _, folder := range folders {
			for _, name := range names {
				f.add(ctx, filepath.Join(root, folder, name), folder+"/", false, 0)
			}
			f.addRules(ctx, folder+"/")
		}
		for dir := root; dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
			f.add(ctx, filepath.Join(dir, "CLAUDE.md"), "", true, 0)
			f.add(ctx, filepath.Join(dir, "CLAUDE.local.md"), "", true, 0)
		}
	}
	return f.files
}

// open turns to a checkout, and returns the folders below its top that have instructions.
func (f *finder) open(ctx context.Context, root string) (folders []string) {
	args := []string{"--no-literal-pathspecs", "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard", "--", ":(glob)**/.claude/rules/**"}
	for _, name := range names {
		args = append(args, ":(glob,icase)**/"+name)
	}
	records, err := git.Runner{Dir: root}.List(ctx, args...)
	f.root, f.tracked = root, nil
	if err != nil {
		return nil
	}
	f.tracked = map[string]bool{}
	for _, record := range records {
		tag, path, _ := strings.Cut(record, " ")
		if tag != "?" {
			f.tracked[strings.ToLower(path)] = true
		}
		folder, _, _ := strings.Cut("/"+filepath.Dir(path)+"/", "/.claude/")
		if folder = strings.Trim(folder, "/"); folder != "" && folder != "." {
			folders = append(folders, folder)
		}
	}
	slices.Sort(folders)
	return slices.Compact(folders)
}

// isOwn reports whether the user wrote a file, and it did not come with the
// repository. That is certain only at the top: a folder may be a link or a submodule.
func (f *finder) isOwn(name string) bool {
	return f.tracked != nil && !f.tracked[strings.ToLower(name)] && !strings.Contains(name, "/")
}

func (f *finder) addRules(ctx context.Context, scope string) {
	dir, err := filepath.EvalSymlinks(filepath.Join(f.root, scope, ".claude", "rules"))
	if _, inside := f.inside(dir); err != nil || !inside {
		return
	}
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".md") {
			f.add(ctx, path, scope, false, 0)
		}
		return nil
	})
}

// add takes a file and what it imports. Only a file that the user wrote, or that
// such a file names, may be outside the repository.
func (f *finder) add(ctx context.Context, path, scope string, trusted bool, depth int) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || f.visited[scope+"\x00"+resolved] || !trusted && !f.mayShow(ctx, resolved) {
		return
	}
	f.visited[scope+"\x00"+resolved] = true
	raw, err := doc.Read(resolved)
	if err != nil {
		return
	}
	text := strings.TrimSpace(doc.Text(raw))
	if patterns := pathPatterns(text); patterns != "" {
		scope += patterns
	}
	if text != "" && !f.seen["\x00"+text] && !f.seen[scope+"\x00"+text] {
		f.seen[scope+"\x00"+text] = true
		f.files = append(f.files, file{path, text, scope})
	}
	if depth == importDepth {
		return
	}
	// The user's file may name one of the repository's, whose own imports are not the user's.
	if rel, inside := f.inside(resolved); inside {
		trusted = trusted && depth == 0 && f.isOwn(rel)
	}
	for _, target := range imports(text, filepath.Dir(resolved)) {
		f.add(ctx, target, scope, trusted, depth+1)
	}
}

// mayShow reports whether the repository's files may bring in the file at a resolved
// path: Markdown in the checkout, or anything committed. So `@.env` shows no secret.
func (f *finder) mayShow(ctx context.Context, resolved string) bool {
	rel, inside := f.inside(resolved)
	if !inside || strings.HasSuffix(rel, ".md") {
		return inside
	}
	_, err := git.Runner{Dir: f.root}.Run(ctx, "ls-files", "--error-unmatch", "--", rel)
	return err == nil
}

func (f *finder) inside(resolved string) (rel string, ok bool) {
	root, _ := filepath.EvalSymlinks(f.root)
	rel, err := filepath.Rel(root, resolved)
	return rel, err == nil && filepath.IsLocal(rel)
}

// imports returns the paths that a text in dir names with @, outside code.
func imports(text, dir string) (paths []string) {
	for _, match := range importLine().FindAllStringSubmatch(codeSpan().ReplaceAllString(text, ""), -1) {
		path := strings.TrimRight(strings.ReplaceAll(match[1], `\ `, " "), ".,;:!?)")
		if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
			home, _ := os.UserHomeDir() // with none, the file is not found
			path = filepath.Join(home, rest)
		} else if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		paths = append(paths, path)
	}
	return paths
}

// pathPatterns returns the paths that a rule's front matter limits it to.
func pathPatterns(text string) string {
	matter, _, _ := doc.SplitFrontMatter(text)
	var several struct{ Paths []string }
	if yaml.Unmarshal([]byte(matter), &several) == nil {
		return strings.Join(several.Paths, ", ")
	}
	var one struct{ Paths string }
	_ = yaml.Unmarshal([]byte(matter), &one) // a rule that cannot be read applies everywhere
	return one.Paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
