package plan

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"flowgate/spec/doc"
)

var (
	pathWord   = doc.Pattern(`(?:[\pL\pN_@./\\*?+~$-]|\{[^{}\s]*\}|\[[\w.]+\]|\(\w+\)/)+(?::\d[\d-]*)?`)
	pathShape  = doc.Pattern(`[\pL\pN*}\])_-]\.(?:[a-z][a-z0-9]{0,9}|[*{].*)$|(?:^|/)\.[a-zA-Z][\w.-]+$|\w/$|\w/\*|(?:^|/)(?:[A-Z][a-z]+file|LICENSE|README)$`)
	lineSuffix = doc.Pattern(`:\d[\d,-]*$`)
	fileRemark = doc.Pattern(`(?:^|\s)\([^()]*\)(?:[^/]|$)|（[^（）]*）|\s(?:-|--|—|–)\s.*`)
	noFiles    = doc.Pattern(`(?i)^[\s(]*(?:(?:none|n/a|tbd|various|multiple|any|all)(?:$|[\s)])|无$|-$)`)
)

// listedFiles reads a Files field, leaving out the remarks between the paths.
func listedFiles(text string) []string {
	var files []string
	for line := range strings.Lines(text) {
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "- "), "* ")
		if noFiles().MatchString(line) {
			continue
		}
		spans, prose := doc.Spans(line)
		depth := 0
		for i, span := range spans {
			depth += strings.Count(prose[i], "(") - strings.Count(prose[i], ")")
			if depth <= 0 && (pathShape().MatchString(span) || !strings.ContainsAny(span, " (")) {
				files = append(files, span)
			}
		}
		rest := fileRemark().ReplaceAllString(strings.Join(prose, ","), ",")
		// A word that stands alone between commas is a name, even with no dot or slash.
		for item := range strings.SplitSeq(rest, ",") {
			for _, word := range pathWord().FindAllString(item, -1) {
				alone := word == strings.TrimSpace(item) && len(spans) == 0 && !slices.Contains([]string{"etc.", "etc", "...", "-"}, word)
				if alone || isPath(word) || strings.Contains(word, "/") {
					files = append(files, word)
				}
			}
		}
	}
	return cleanPaths(files)
}

// mentionedFiles picks the paths out of a sentence.
func mentionedFiles(text string) []string {
	words := pathWord().FindAllString(text, -1)
	for i, word := range words {
		words[i] = strings.TrimRight(word, ".")
	}
	return cleanPaths(slices.DeleteFunc(words, func(word string) bool {
		member := strings.IndexAny(word, "./") > 0 && !strings.Contains(word, "/") && len(path.Ext(word)) > 5 // settings.enabled
		return !isPath(word) || member || strings.HasPrefix(word, "/") || slices.Contains([]string{"e.g", "i.e", "Node.js", "Next.js"}, word)
	}))
}

func isPath(word string) bool {
	return pathShape().MatchString(lineSuffix().ReplaceAllString(word, ""))
}

func cleanPaths(files []string) []string {
	var clean []string
	seen := map[string]bool{"": true}
	for _, file := range files {
		if file = lineSuffix().ReplaceAllString(file, ""); file != "" {
			file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
		}
		if !seen[file] {
			seen[file], clean = true, append(clean, file)
		}
	}
	return clean
}

// Covers reports whether a path is one of the files, matches one as a glob or
// is in one as a folder.
func Covers(files []string, file string) bool {
	file = path.Clean(file)
	return slices.ContainsFunc(files, func(pattern string) bool {
		pattern = path.Clean(pattern)
		if pattern == "." || file == pattern || strings.HasPrefix(file, pattern+"/") {
			return true
		}
		if !isGlob(pattern) {
			return false
		}
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		return doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file)
	})
}

// Overlap reports whether two lists of Files may name the same file. Between
// globs it errs towards yes, which only costs some parallelism.
func Overlap(a, b []string) bool {
	for _, x := range a {
		for _, y := range b {
			if Covers([]string{x}, y) || Covers([]string{y}, x) || mayOverlap(x, y) || mayOverlap(y, x) {
				return true
			}
		}
	}
	return false
}

const globMarks = "*?[]{}"

func isGlob(pattern string) bool { return strings.ContainsAny(pattern, globMarks) }

// mayOverlap compares a glob with another glob or a folder by their fixed ends.
func mayOverlap(glob, other string) bool {
	if !isGlob(glob) {
		return false
	}
	start := glob[:strings.IndexAny(glob, globMarks)]
	if !isGlob(other) {
		deep := strings.Contains(glob, "**") || strings.Count(glob, "/") > strings.Count(other, "/") || start == ""
		return deep && path.Ext(other) == "" && strings.HasPrefix(other, start)
	}
	end, otherEnd := glob[strings.LastIndexAny(glob, globMarks)+1:], other[strings.LastIndexAny(other, globMarks)+1:]
	return strings.HasPrefix(other, start) && (strings.HasSuffix(end, otherEnd) || strings.HasSuffix(otherEnd, end))
}

// Siblings returns the paths of the documents beside a plan that serve as its
// research, its requirements and its design, or "" for one that is not there.
func Siblings(planPath string) (research, requirements, design string) {
	self, _ := os.Stat(planPath)
	first := func(names ...string) string {
		for _, name := range names {
			sibling := filepath.Join(filepath.Dir(planPath), name)
			// On macOS, plan.md may be PLAN.md itself.
			if info, err := os.Stat(sibling); err == nil && info.Mode().IsRegular() && !os.SameFile(self, info) {
				return sibling
			}
		}
		return ""
	}
	return first("research.md"), first("requirements.md", "spec.md", "proposal.md"), first("design.md", "plan.md")
}

var notInName = doc.Pattern(`[^\pL\pN]+`)

// Name returns a spec name for a plan that is anywhere: its file's name, or
// its folder's for a tasks.md or a Conductor track.
func Name(planPath string) string {
	name := strings.TrimSuffix(filepath.Base(planPath), filepath.Ext(planPath))
	isTrack := name == "plan" && filepath.Base(filepath.Dir(filepath.Dir(planPath))) == "tracks"
	if folder := filepath.Base(filepath.Dir(planPath)); (isTrack || strings.EqualFold(name, "tasks")) && strings.Trim(folder, "./") != "" {
		name = folder
	}
	if name = strings.Trim(notInName().ReplaceAllString(strings.ToLower(name), "-"), "-"); name == "" {
		return "plan"
	}
	return name
}

// CarriedOut returns a warning if the SUMMARY.md with which GSD records a finished
// plan is beside this one while its tasks are open. GSD ticks nothing itself.
func (p *Plan) CarriedOut(planPath string) []doc.Problem {
	stem, named := strings.CutSuffix(planPath, "PLAN.md")
	open := slices.IndexFunc(p.Tasks, func(t Task) bool { return !t.Ticked })
	if _, err := os.Stat(stem + "SUMMARY.md"); err != nil || !named || p.Dialect != GSD || open < 0 {
		return nil
	}
	return []doc.Problem{doc.Warning.At(p.Tasks[open].Line, `%s says that GSD has carried this plan out; its tasks would be built again, except those with status="done"`, filepath.Base(stem+"SUMMARY.md"))}
}
