package interview

// Approaches returns the closing question, for when the interviewer offers none of its own.
func Approaches(intent Intent, goal string) Question {
	options, ok := approaches[intent]
	if !ok {
		options = approaches[MidSized]
	}
	return bilingualQuestion{TopicApproach, bilingual{"Which approach should the design take?", "设计应采用哪种方案？"}, true, options}.in(inChinese(goal))
}

var extend = bilingualOption{
	bilingual{"Extend the existing code, following its patterns", "沿用现有模式，在现有代码上扩展"},
	bilingual{"the least new code to learn and review", "需要理解和评审的新代码最少"},
}

var approaches = map[Intent][]bilingualOption{
	BugFix: {
		{bilingual{"Fix the root cause, with a regression test", "修复根本原因，并补上回归测试"}, bilingual{"it stays fixed", "问题不会再出现"}},
		{bilingual{"Fix it, and the same mistake elsewhere", "修复它，并排查别处的同类问题"}, bilingual{"a wider change, with fewer surprises later", "改动更大，但后患更少"}},
		{bilingual{"Make the smallest safe patch", "只做最小的安全修补"}, bilingual{"quickest to ship; the cause may remain", "上线最快，但根因可能还在"}},
	},
	Trivial: {
		{bilingual{"Make the change directly", "直接修改"}, bilingual{"it is small enough to read at a glance", "改动小，一眼就能看完"}},
		{bilingual{"Make it, and add a check that keeps it so", "修改，并加上检查防止复发"}, bilingual{"worth it if this has happened before", "适合反复出现的问题"}},
	},
	Refactor: {
		{bilingual{"Move in small steps, with the tests green after each", "小步推进，每一步测试都通过"}, bilingual{"you can stop at any commit", "可以停在任意一次提交"}},
		{bilingual{"Build the new structure beside the old, then switch", "在旧结构旁建好新结构，再切换"}, bilingual{"suits code with many callers", "适合调用方很多的代码"}},
	},
	Greenfield: {
		extend,
		{bilingual{"Build a separate module behind a narrow interface", "做成独立模块，只暴露少量接口"}, bilingual{"easier to test and to replace", "更容易测试和替换"}},
		{bilingual{"Adopt a proven library and write only the glue", "采用成熟的库，只写衔接代码"}, bilingual{"less code, one more dependency", "代码更少，但多一个依赖"}},
	},
	MidSized: {
		extend,
		{bilingual{"Reshape the code first, so that the change is easy", "先调整结构，再做改动"}, bilingual{"more work now, less next time", "现在多花工夫，以后更省事"}},
	},
}
