package interview

import (
	"cmp"
	"slices"
	"strings"

	"flowgate/spec/words"
)

// Confidence is how far a verdict can be trusted.
type Confidence string

// Three or more keywords give high confidence, one or two medium, none low.
const (
	High   Confidence = "high"
	Medium Confidence = "medium"
	Low    Confidence = "low"
)

// Verdict is a goal's intent, with the keywords that decided it in the goal's order.
type Verdict struct {
	Intent     Intent     `json:"intent"`
	Confidence Confidence `json:"confidence"`
	Keywords   []string   `json:"keywords,omitempty"`
}

// keywords lists each keyword, followed by the other forms that count as it.
var keywords = map[Intent][]string{
	BugFix: {
		"fix,fixes,fixed,fixing,bugfix,hotfix", "resolve,resolves,resolved,resolving",
		"debug,debugs,debugged,debugging", "broken,broke,breaks", "failing,fail,fails,failed,failure,failures",
		"error,errors,errored,erroring", "bug,bugs,buggy", "crash,crashes,crashed,crashing",
		"regression,regressions,regressed", "reproduce,reproduces,reproduced,reproducing",
		"修复,修復,修正,修好,修一下", "解决,解決", "调试,排查", "损坏,坏了,失效", "失败,失敗", "错误,錯誤,报错,出错",
		"缺陷,故障", "崩溃,崩潰,闪退", "回归", "复现,重现",
	},
	Trivial: {
		"typo,typos", "spelling,spellings,misspelled,misspelt,misspelling", "small change,small changes",
		"minor", "quick", "simple", "tiny", "rename,renames,renamed,renaming",
		"update text,updates text,updated text,updating text,update the text",
		"错别字,錯別字,错字,笔误", "拼写", "小改动,小修改,小调整,微调", "轻微", "快速", "简单", "微小",
		"重命名,改名", "文案,更新文本,修改文字",
	},
	Refactor: {
		"refactor,refactors,refactored,refactoring", "restructure,restructures,restructured,restructuring",
		"reorganize,reorganizes,reorganized,reorganizing,reorganise,reorganises,reorganised,reorganising",
		"clean up,cleans up,cleaned up,cleaning up,cleanup,cleanups", "simplify,simplifies,simplified,simplifying",
		"extract,extracts,extracted,extracting", "consolidate,consolidates,consolidated,consolidating",
		"modularize,modularizes,modularized,modularizing,modularise,modularises,modularised,modularising",
		"重构,重構", "重组,调整结构", "整理", "清理", "简化,精简", "提取,抽取,抽离,拆分", "整合,归并", "模块化",
	},
	Greenfield: {
		"new feature,new features", "new system,new systems", "new module,new modules",
		"add,adds,added,adding", "build,builds,built,building", "implement,implements,implemented,implementing",
		"create,creates,created,creating", "integrate,integrates,integrated,integrating", "from scratch",
		"新功能,新特性", "新系统", "新模块", "添加,新增,增加,加一个,加个", "构建,搭建,做一个", "实现,實現",
		"创建,新建,創建", "集成,接入", "从零,从头",
	},
}

// adjectives are the trivial keywords that describe a thing and ask for nothing.
var adjectives = []string{"minor", "quick", "simple", "tiny", "轻微", "快速", "简单", "微小"}

// match is a keyword, and the form and place in which the goal first has it.
type match struct {
	keyword, form string
	at            int
}

// Classify finds a goal's intent by whole-word keywords, in English and
// Chinese. The intent with the most keywords wins, with two exceptions: a
// trivial keyword turns a bug fix into a small change ("fix typo"), and
// adjectives alone don't shrink a goal ("build a simple billing system", "fix
// quick search crashing") unless they size the fix itself ("quick fix"). A goal
// that reports a symptom and asks for nothing is a bug, whatever else it names.
func Classify(goal string) Verdict {
	text := sentenceOf(strings.ReplaceAll(goal, "解决方案", "方案")) // "solution" is not "resolve"
	matches := map[Intent][]match{}
	for intent, list := range keywords {
		matches[intent] = text.find(list)
	}
	small := slices.ContainsFunc(matches[Trivial], func(h match) bool {
		return !slices.Contains(adjectives, h.keyword) ||
			slices.ContainsFunc(matches[BugFix], func(bug match) bool { return strings.HasPrefix(strings.TrimSpace(text.after(h)), bug.form) })
	})
	if !small && len(matches[BugFix])+len(matches[Greenfield])+len(matches[Refactor]) > 0 {
		delete(matches, Trivial)
	}

	winner := MidSized
	for _, intent := range Intents {
		if len(matches[intent]) == 0 {
			continue
		}
		if lead := len(matches[intent]) - len(matches[winner]); lead > 0 || lead == 0 && text.rank(intent, matches[intent][0]) < text.rank(winner, matches[winner][0]) {
			winner = intent
		}
	}
	if reported := text.symptoms(); len(reported) > 0 && winner != BugFix {
		return verdictOf(BugFix, reported)
	}
	if winner == BugFix && len(matches[Trivial]) > 0 {
		winner = Trivial
	}
	return verdictOf(winner, matches[winner])
}

func verdictOf(intent Intent, matches []match) Verdict {
	v := Verdict{Intent: intent, Confidence: Low}
	for _, h := range matches {
		v.Keywords = append(v.Keywords, h.keyword)
	}
	if len(matches) >= 3 {
		v.Confidence = High
	} else if len(matches) > 0 {
		v.Confidence = Medium
	}
	return v
}

func (s sentence) find(keywords []string) []match {
	var matches []match
	for _, entry := range keywords {
		forms := strings.Split(entry, ",")
		first := match{at: -1}
		for _, form := range forms {
			if at := s.index(form); at >= 0 && (first.at < 0 || at < first.at) {
				first = match{forms[0], form, at}
			}
		}
		if first.at < 0 {
			continue
		}
		// Chinese forms are synonyms, so the user is shown the one that they wrote.
		if strings.ContainsFunc(first.form, words.IsHan) {
			first.keyword = first.form
		}
		matches = append(matches, first)
	}
	slices.SortFunc(matches, func(a, b match) int { return cmp.Compare(a.at, b.at) })
	return matches
}

func (s sentence) after(h match) string {
	return strings.TrimPrefix(strings.TrimLeft(string(s[h.at:]), " "), h.form)
}

// afterSubject are words which show that the word before them names a thing, and is no request.
var afterSubject = strings.Fields("is was does doesn fails broke broken breaks crashes hangs returns button command")

// rank breaks a tie, lowest first. The earliest keyword is the request ("add
// error handling"), unless it only names the thing at fault ("the build is
// broken", "adding an item crashes", "添加商品时崩溃").
func (s sentence) rank(intent Intent, h match) int {
	after := s.after(h)
	if endsClause := strings.HasPrefix(after, " "); intent == BugFix && endsClause && strings.ContainsFunc(h.form, words.IsHan) {
		return -1
	}
	next, _, _ := strings.Cut(strings.TrimSpace(after), " ")
	isSubject := h.form != h.keyword || strings.HasSuffix(string(s[:h.at]), " the") || slices.Contains(afterSubject, next)
	if intent != BugFix && isSubject {
		return len(s) + h.at
	}
	return h.at
}
