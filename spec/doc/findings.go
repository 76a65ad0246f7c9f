package doc

import (
	"path"
	"slices"
)

var (
	// pitfallsTitle matches the sections whose points hold whichever files a task changes.
	pitfallsTitle = Pattern(`(?i)^\W*(?:pitfalls|traps|constraints|findings)\b`)
	// listingTitle matches the sections that name files without saying anything about them.
	listingTitle = Pattern(`(?i)^\W*(?:sources|quality commands|related specs|acceptance criteria)\b`)
)

// Findings is an index of the research's points, by the files that they name.
type Findings struct {
	points   []string
	byFile   map[string][]int
	pitfalls []int
}

// NewFindings indexes the research, which may be empty.
func NewFindings(research string) *Findings {
	f := &Findings{byFile: map[string][]int{}}
	for _, s := range Sections(research) {
		if listingTitle().MatchString(s.Title) {
			continue
		}
		for _, point := range points(s.Body) {
			i := len(f.points)
			f.points = append(f.points, point)
			for _, file := range fileName().FindAllString(point, -1) {
				f.byFile[path.Clean(file)] = append(f.byFile[path.Clean(file)], i)
			}
			if pitfallsTitle().MatchString(s.Title) {
				f.pitfalls = append(f.pitfalls, i)
			}
		}
	}
	return f
}

// For returns the points for a task on these files, the most useful first: the
// pitfalls that name one of the files, the other pitfalls, and then the other points
// that name one.
func (f *Findings) For(files []string) []string {
	named := map[int]bool{}
	for _, file := range files {
		for _, i := range slices.Concat(f.byFile[file], f.byFile[path.Base(file)]) {
			named[i] = true
		}
	}
	var namedPitfalls, otherPitfalls, others []string
	for i, point := range f.points {
		switch _, pitfall := slices.BinarySearch(f.pitfalls, i); {
		case pitfall && named[i]:
			namedPitfalls = append(namedPitfalls, point)
		case pitfall:
			otherPitfalls = append(otherPitfalls, point)
		case named[i]:
			others = append(others, point)
		}
	}
	return slices.Concat(namedPitfalls, otherPitfalls, others)
}
