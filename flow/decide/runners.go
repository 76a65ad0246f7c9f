package decide

import (
	"path"
	"slices"
	"strings"

	"flowgate/spec/doc"
	"flowgate/state"
)

// ranNoTests reads the ways in which test runners say that they ran nothing.
func ranNoTests(output string, changes []state.Change) bool {
	// Another package's passes say nothing of the one that changed.
	for _, found := range untestedPackage().FindAllStringSubmatch(output, -1) {
		if slices.ContainsFunc(changes, func(c state.Change) bool { return inGoPackage(c.Path, found[1]+found[2]) }) {
			return true
		}
	}
	// These runners count a skipped test, or a file with none, among those that passed.
	if strings.Contains(output, "--- SKIP") && !strings.Contains(output, "--- PASS") || emptyNodeFile().MatchString(output) {
		return true
	}
	if found := unittestSkips().FindStringSubmatch(output); found != nil {
		return found[1] == found[2]
	}
	return noTests().MatchString(output) && !someTests().MatchString(output)
}

// inGoPackage errs towards yes at the module's root, whose import path could be any.
func inGoPackage(file, importPath string) bool {
	dir := path.Dir(file)
	return path.Ext(file) == ".go" && (dir == "." || strings.HasSuffix(importPath, "/"+dir))
}

var (
	untestedPackage = doc.Pattern(`(?m)^(?:\?|ok)\s+(\S+)\s.*\[no (?:test files|tests to run)\]|^\t(\S+)\t+coverage: `)
	emptyNodeFile   = doc.Pattern(`(?m)^(ok \d+ -|✔) .*[._-]test\.[cm]?[jt]s( \([\d.]+ms\))?$`)
	unittestSkips   = doc.Pattern(`(?m)^Ran (\d+) tests? in .*\s+OK \(skipped=(\d+)\)`)
	noTests         = doc.Pattern(`(?im)no test files|no tests? (to run|ran|found|were found|executed|matched)|\b(collected|ran|running) 0 (items|tests)` +
		`|\b0 (passing|passed|tests|examples)\b|\b(tests|pass|tests run:) 0\b|\b\d+ skipped|^\t\S+\t+coverage: `)
	someTests = doc.Pattern(`(?mi)--- PASS|^ok\s+\S+\s+(\(cached\)|[\d.]+s)(\s+coverage: (\[no statements\]|[^[\n]*))?$` +
		`|\b[1-9]\d* (passed|passing|examples?)\b|\b(pass|tests run:|ran) [1-9]`)
)
