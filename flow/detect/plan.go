package detect

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"flowgate/flow/lane"
)

// planMentions is what a plan mentions. A mention can only add a step to set-up or to the build.
type planMentions struct {
	text      string
	names     map[string]bool // each word, and each element of a path
	folders   map[string]bool // each folder that a path passes through, or that a command enters
	manifests map[string]bool // the paths of the manifests and lockfiles
}

func readPlan(text string) planMentions {
	plan := planMentions{text, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	previous := ""
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("./-_@", r)
	}) {
		word = strings.TrimPrefix(strings.TrimRight(word, "."), "./")
		for name := range strings.SplitSeq(word, "/") {
			plan.names[name] = true
		}
		const longest = 300 // bounds the work on a text that is one long path
		// A document that a plan edits or cites needs none of its folder's packages.
		if len(word) > longest || path.Ext(word) == ".md" {
			continue
		}
		for dir := path.Dir(word); dir != "." && dir != "/"; dir = path.Dir(dir) {
			plan.folders[dir] = true
		}
		if slices.Contains([]string{"cd", "--prefix", "-C", "--dir", "--cwd", "--directory", "--project"}, previous) {
			plan.folders[path.Clean(word)] = true
		}
		if previous = word; lane.PinsDependencies(word) && filepath.IsLocal(word) {
			plan.manifests[path.Clean(word)] = true
		}
	}
	return plan
}

func (plan planMentions) namesFolder(dir string) bool { return plan.folders[dir] }

func (plan planMentions) namesAny(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return plan.names[name] })
}

// namesIn reports whether the plan names one of some manifests in a folder.
func (plan planMentions) namesIn(dir string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return plan.manifests[path.Join(dir, name)] })
}

// manifestFolders lists the folders of the manifests that the plan names, and first of all its own.
func (plan planMentions) manifestFolders() []string {
	dirs := map[string]bool{}
	for file := range plan.manifests {
		dirs[path.Dir(file)] = true
	}
	delete(dirs, ".")
	return append([]string{"."}, slices.Sorted(maps.Keys(dirs))...)
}
