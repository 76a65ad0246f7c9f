package interview

// bilingual is the same words in both languages.
type bilingual struct{ english, chinese string }

// bilingualOption is an Option before its language is chosen.
type bilingualOption struct{ text, why bilingual }

// bilingualQuestion is a Question before its language is chosen. A recommended option comes first.
type bilingualQuestion struct {
	topic      string
	text       bilingual
	recommends bool
	options    []bilingualOption
}

// Bank returns the built-in questions: as many as the intent needs at least,
// in the goal's language. An option is recommended only where it is a safe
// thing to assume without knowing the project.
func Bank(intent Intent, goal string) []Question {
	var bank []bilingualQuestion
	switch intent {
	case BugFix:
		bank = bugQuestions
	case Trivial:
		bank = []bilingualQuestion{whereToApply}
	case Refactor:
		bank = []bilingualQuestion{whatIsHard, behaviour, scope}
	case Greenfield:
		bank = []bilingualQuestion{problem, constraints, success, scope, knowledge}
	default:
		bank = []bilingualQuestion{problem, constraints, success}
	}
	chinese := inChinese(goal)
	questions := make([]Question, len(bank))
	for i, p := range bank {
		questions[i] = p.in(chinese)
	}
	return questions
}

func (p bilingual) in(chinese bool) string {
	if chinese {
		return p.chinese
	}
	return p.english
}

func (p bilingualQuestion) in(chinese bool) Question {
	q := Question{Topic: p.topic, Text: p.text.in(chinese), Recommended: -1}
	if p.recommends {
		q.Recommended = 0
	}
	for _, o := range p.options {
		q.Options = append(q.Options, Option{o.text.in(chinese), o.why.in(chinese)})
	}
	return q
}

func plain(english, chinese string) bilingualOption {
	return bilingualOption{text: bilingual{english, chinese}}
}

var (
	problem = bilingualQuestion{topic: TopicProblem, text: bilingual{"What problem does this solve, and for whom?", "这要解决什么问题？是谁遇到的？"}}

	constraints = bilingualQuestion{TopicConstraints, bilingual{"What must stay true while this changes?", "改动过程中，哪些条件必须保持？"}, true, []bilingualOption{
		{bilingual{"Existing behaviour and interfaces keep working", "现有行为和接口保持可用"}, bilingual{"nothing that depends on them breaks", "依赖它们的代码不受影响"}},
		plain("The same, and no new dependencies", "同上，并且不引入新依赖"),
		plain("Nothing: breaking changes are fine", "没有限制，可以不兼容"),
	}}

	success = bilingualQuestion{TopicSuccess, bilingual{"How will you know that it works?", "怎样才算做成了？"}, true, []bilingualOption{
		{bilingual{"Automated tests cover it, and the existing ones still pass", "有自动化测试覆盖，现有测试仍然通过"}, bilingual{"it can be checked without you", "无需人工即可验证"}},
		plain("The main path works from end to end", "主流程能端到端跑通"),
	}}

	scope = bilingualQuestion{TopicScope, bilingual{"How far should this go? Name anything to leave out.", "做到什么程度？有哪些不要做？"}, true, []bilingualOption{
		{bilingual{"Only what the goal names", "只做目标里提到的"}, bilingual{"a smaller change is easier to review", "改动越小越容易评审"}},
		plain("That, with its docs and examples", "另外更新相关文档和示例"),
		plain("That, and tidy the code around it", "另外整理周边代码"),
	}}

	knowledge = bilingualQuestion{TopicKnowledge, bilingual{"What do you already know: code to follow, libraries to use, traps to avoid?", "你已经知道些什么：可参考的代码、想用的库、要避开的坑？"}, true, []bilingualOption{
		{bilingual{"Nothing special: follow the project's conventions", "没有特别的，沿用项目现有做法"}, bilingual{"research will find them", "研究阶段会找出来"}},
		plain("Not much yet: compare the options first", "还不太了解，先比较可选方案"),
	}}

	whereToApply = bilingualQuestion{TopicScope, bilingual{"Where should this change apply?", "这个改动要应用到哪些地方？"}, true, []bilingualOption{
		{bilingual{"Where the goal says, and whatever refers to it", "目标所指之处，以及引用它的地方"}, bilingual{"nothing is left out of step", "不会留下不一致"}},
		plain("Everywhere that the same thing occurs", "所有出现同样情况的地方"),
	}}

	whatIsHard = bilingualQuestion{TopicProblem, bilingual{"What makes this code hard to work with today?", "这部分代码现在哪里不好用？"}, false, []bilingualOption{
		plain("The same logic is in several places", "同样的逻辑散落多处"),
		plain("One part does too many things", "一个模块职责太多"),
		plain("It is hard to test", "难以测试"),
	}}

	behaviour = bilingualQuestion{TopicConstraints, bilingual{"What may change for the code's callers?", "对调用方来说，哪些可以变？"}, true, []bilingualOption{
		{bilingual{"Nothing: same behaviour, same public interfaces", "都不变：行为和公开接口保持原样"}, bilingual{"the existing tests then prove it", "现有测试即可验证"}},
		plain("Interfaces may change; update every caller", "接口可以变，同步修改所有调用方"),
	}}

	dontKnow = plain("Don't know", "不知道")

	bugQuestions = []bilingualQuestion{
		{topic: TopicSteps, text: bilingual{"What exact steps bring the bug on?", "按什么步骤可以触发这个问题？"}},
		{topic: TopicExpected, text: bilingual{"What should happen, and what happens instead?", "本应出现什么结果？实际又是什么？"}},
		{TopicSince, bilingual{"When did it begin?", "它是什么时候出现的？"}, false, []bilingualOption{
			plain("After a recent change", "最近一次改动之后"), plain("It has never worked", "一直都不行"), dontKnow,
		}},
		{TopicFailingTest, bilingual{"Does a test already fail because of it? If so, name it.", "已经有测试因此失败了吗？有的话请写出名字。"}, false, []bilingualOption{
			plain("No test catches it", "还没有测试能发现它"), dontKnow,
		}},
		{TopicReproduction, bilingual{"Which command shows the failure fastest?", "哪条命令能最快看到这个问题？"}, false, []bilingualOption{
			{dontKnow.text, bilingual{"the plan will begin with a test that fails", "计划会先写一个失败的测试"}},
		}},
	}
)
