package interview

import (
	"slices"
	"strings"

	"flowgate/spec/doc"
)

var (
	// symptom matches, in a sentence's words, the ways of saying that something misbehaves.
	symptom = doc.Pattern(` (?:(?:does|do|did|is|are|was|were|will|can) not|(?:doesn|don|didn|isn|aren|wasn|won|can) ?t|cannot|unable to|not working` +
		`|no longer|never|nothing|stop(?:s|ped) \w+ing|instead of|twice|wrong|incorrect(?:ly)?|unexpected(?:ly)?|(?:is|are|goes|go) (?:missing|lost|blank|empty|ignored|duplicated)` +
		`|hangs?|freezes?|stuck|panics?|throws?|\w*exception|\w+error|segfaults?|leak(?:s|ing)?|deadlocks?|times? out|disappears?|flickers?|loses|ignores|overlaps|off by` +
		`|(?:returns?|gives?|gets?|getting|responds? with|shows?) (?:an? )?(?:http )?(?:[45]\d\d|null|nil|nan|undefined)) ` +
		`|无法|不能|没有?反应|不生效|不显示|打不开|卡死|卡住|白屏|不正确|不对|丢失`)
	// requestPhrase matches the words with which a goal asks for something.
	requestPhrase = doc.Pattern(` (?:should|must|want|need|please|let s|so that) |希望|应该|支持|添加|新增|增加|实现|让`)

	requestVerbs = strings.Fields("add build implement create integrate make let allow support show display return use replace remove delete drop change update " +
		"upgrade migrate move switch convert write document handle validate reject prevent ensure warn log retry send store cache enable disable throw stop " +
		"detect limit refactor restructure simplify extract rename clean never do don")
)

// symptoms returns what a goal says is going wrong, or nothing if the goal is a
// request: "Return 404 when the name is missing" describes what is wanted.
func (s sentence) symptoms() []match {
	at := symptom().FindStringIndex(string(s))
	if at == nil || requestPhrase().MatchString(string(s[:at[0]+1])) {
		return nil
	}
	start := strings.Fields(string(s))
	if slices.Contains(requestVerbs, start[0]) && (len(start) < 2 || !slices.Contains(afterSubject, start[1])) {
		return nil
	}
	found := strings.TrimSpace(string(s[at[0]:at[1]]))
	if stem, shortened := strings.CutSuffix(found, " t"); shortened {
		found = stem + "'t"
	}
	return []match{{keyword: found, form: found, at: at[0]}}
}
