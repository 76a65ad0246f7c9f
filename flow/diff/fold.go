package diff

import (
	"context"
	"path"
	"slices"
	"strings"

	"flowgate/flow/git"
	"flowgate/spec"
	"flowgate/state"
)

// generatedNames are the files that package managers and bundlers write. A wrong
// guess costs one key, because a folded file is still listed and can be opened.
var generatedNames = []string{
	"*.lock", "*-lock.json", "*-lock.yaml", "*.lock.json", "*.lockfile", "npm-shrinkwrap.json", "go.sum", "go.work.sum", "Package.resolved",
	"*.min.js", "*.min.css", "*.js.map", "*.css.map",
}

// generatedMark finds the comment by which a generator signs its output.
const generatedMark = `^[^[:alnum:]"]*(Code generated .* DO NOT EDIT|@generated)`

// fold marks the files that a reviewer rarely reads, and puts the spec's own files last.
func (d *Diff) fold(ctx context.Context, s state.Spec) error {
	for files := range slices.Chunk(d.Files, batch) {
		generated, err := d.generated(ctx, files)
		if err != nil {
			return err
		}
		for i, f := range files {
			switch {
			case f.Folded != "":
			case belongsTo(s, f.Path):
				files[i].Folded = SpecFile
			case generated[f.Path]:
				files[i].Folded = Generated
			}
		}
	}
	last := func(f File) int {
		if f.Folded == SpecFile {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(d.Files, func(a, b File) int { return last(a) - last(b) })
	return nil
}

func belongsTo(s state.Spec, file string) bool {
	return strings.HasPrefix(file, spec.ExperienceDir("")+"/") || slices.ContainsFunc(s.Gates, func(g state.Gate) bool { return g.Path == file })
}

// generated judges files by their names, by the mark in their text, and last by the
// linguist-generated attribute, which can say yes or no.
func (d *Diff) generated(ctx context.Context, files []File) (map[string]bool, error) {
	generated := map[string]bool{}
	var paths []string
	for _, f := range files {
		paths = append(paths, f.Path)
		generated[f.Path] = slices.ContainsFunc(generatedNames, func(pattern string) bool {
			matches, _ := path.Match(pattern, path.Base(f.Path)) // the patterns are well formed
			return matches
		})
	}
	marked, err := d.git.List(ctx, append([]string{"grep", "-lIzE", "--no-color", "--no-recurse-submodules", "-e", generatedMark, d.To, "--"}, paths...)...)
	if err != nil && git.ExitCode(err) != 1 { // 1 says that no file has the mark
		return nil, err
	}
	for _, file := range marked {
		generated[strings.TrimPrefix(file, d.To+":")] = true
	}
	attributes, err := d.git.List(ctx, append([]string{"check-attr", "-z", "linguist-generated", "--"}, paths...)...)
	for record := range slices.Chunk(attributes, 3) { // path, attribute, value
		if value := record[len(record)-1]; value != "unspecified" {
			generated[record[0]] = value == "set" || value == "true"
		}
	}
	return generated, err
}
