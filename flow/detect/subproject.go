package detect

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flowgate/flow/git"
	"flowgate/spec/plan"
)

// Subproject returns the nearest folder, from dir upwards, that has a committed manifest.
// It is relative to the repository's root, and "" if there is none below the root.
func Subproject(ctx context.Context, repo *git.Repo, dir string) string {
	prefix, _ := git.Runner{Dir: dir}.Run(ctx, "rev-parse", "--show-prefix") // with none, the project is the root
	for folder := path.Clean(prefix); folder != "."; folder = path.Dir(folder) {
		names, _ := git.Runner{Dir: repo.Root}.List(ctx, "ls-tree", "-z", "--name-only", "HEAD", "--", folder+"/")
		if slices.ContainsFunc(names, func(name string) bool {
			// Most folders of a CMake project have a CMakeLists.txt, which can't be built by itself.
			return IsManifest(name) && (path.Base(name) != "CMakeLists.txt" || cmakeProject().MatchString((&Project{root: repo.Root}).read(name)))
		}) {
			return folder
		}
	}
	return ""
}

// WrittenForRoot reports whether a plan's paths are from the repository's root and not from a
// subproject. Where its paths fit both equally well, that is so if its file is outside the subproject.
func WrittenForRoot(root, subproject, planFile string, p *plan.Plan) bool {
	exists := func(elements ...string) bool {
		_, err := os.Lstat(filepath.Join(root, filepath.Join(elements...)))
		return err == nil
	}
	forRoot := 0
	for _, task := range p.Tasks {
		words := strings.FieldsFunc(task.Check.Command, func(r rune) bool { return strings.ContainsRune(" \t\n\"'=;&|()<>", r) })
		for _, name := range slices.Concat(task.Files, words) {
			if name = path.Clean(name); !filepath.IsLocal(name) || !slices.Contains(task.Files, name) && !strings.ContainsAny(name, "./") && name != subproject {
				continue // a bare word of a command, such as "test", is no path
			}
			// A file that a task will create shows by its first folder where it belongs.
			first, _, _ := strings.Cut(name, "/")
			switch atRoot, inSubproject := exists(first), exists(subproject, first); {
			case atRoot && !inSubproject, exists(name) && !exists(subproject, name):
				forRoot++
			case inSubproject && !atRoot, exists(subproject, name) && !exists(name):
				forRoot--
			}
		}
	}
	return forRoot > 0 || forRoot == 0 && !within(planFile, subproject)
}
