package interview

const maxTopics = 5

// Topic is one agent's share of the research.
type Topic struct {
	Name     string   `json:"name"` // unique, and fit for a file name
	Web      bool     `json:"web"`  // a researcher's; otherwise an explorer's
	Focus    string   `json:"focus"`
	Sections []string `json:"sections"` // the sections of research.md that it owes
	Early    bool     `json:"early"`    // needs no answers, so it may start during the interview
}

// Topics divides the research for a goal: at least an explorer and a
// researcher, only those for a trivial goal, and five at most. Together they
// owe all ten sections of research.md; specialists add to sections that
// another topic owes too.
func Topics(goal string, intent Intent) []Topic {
	code := Topic{
		Name: "codebase", Focus: codeFocus(intent),
		Sections: []string{"Executive Summary", "Codebase Analysis", "Feasibility Assessment", "Recommendations for Requirements", "Open Questions"},
	}
	web := Topic{Name: "practice", Web: true, Focus: webFocus(intent), Sections: []string{"External Research", "Sources"}}
	tooling := Topic{
		Name: "tooling", Early: true,
		Focus:    "The commands that build, lint and test this project, how its behaviour can be verified from end to end, and which other specs touch the same ground.",
		Sections: []string{"Related Specs", "Quality Commands", "Verification Tooling"},
	}
	if intent == Trivial {
		code.Focus += " " + tooling.Focus
		code.Sections = append(code.Sections, tooling.Sections...)
		code.Early, web.Early = true, true
		return []Topic{code, web}
	}
	topics := []Topic{code, web, tooling}
	text := sentenceOf(goal)
	for _, s := range specialists {
		if len(topics) < maxTopics && text.mentions(s.signs) {
			topics = append(topics, s.topic())
		}
	}
	return topics
}

func codeFocus(intent Intent) string {
	switch intent {
	case BugFix:
		return "The code path that fails, its likely causes, the recent changes to it, and the tests that should have caught it."
	case Trivial:
		return "The exact places to change, and whatever refers to them. Keep it to a few lines."
	case Refactor:
		return "The present structure, every caller, and which behaviour the existing tests do and don't pin down."
	default:
		return "Where this work belongs, the patterns and dependencies to reuse, and the constraints that the existing code sets."
	}
}

func webFocus(intent Intent) string {
	switch intent {
	case BugFix:
		return "Known issues, changelog entries and documented behaviour of the libraries involved that could explain this failure."
	case Trivial:
		return "Any outside convention that this change must follow. If there is none, say so in a line."
	case Refactor:
		return "The idiomatic structure for such code in this language and framework, and safe ways to get there."
	default:
		return "How well-kept projects solve this, the libraries worth using, and the pitfalls that they met."
	}
}

// specialist is a topic that a goal earns by mentioning one of its signs.
type specialist struct {
	name  string
	web   bool
	signs string
	focus string
}

func (s specialist) topic() Topic {
	sections := []string{"Codebase Analysis"}
	if s.web {
		sections = []string{"External Research", "Sources"}
	}
	return Topic{Name: s.name, Web: s.web, Focus: s.focus, Sections: sections}
}

// specialists are ordered by the cost of overlooking them.
var specialists = []specialist{
	{"security", true,
		"auth, oauth, oauth2, oidc, sso, saml, jwt, login, sign in, password, passwords, authentication, authorization, permissions, encrypt, encryption, security, 登录, 认证, 鉴权, 权限, 密码, 加密, 安全",
		"The standards that apply, the known attacks on such a feature, and their accepted defences."},
	{"data", false,
		"database, schema, migration, migrations, sql, postgres, postgresql, mysql, sqlite, storage, 数据库, 迁移, 表结构, 存储",
		"The data model, how migrations are written and run, and what existing data must survive."},
	{"integration", true,
		"integrate, webhook, webhooks, sdk, third party, payment, payments, billing, stripe, slack, s3, 集成, 接入, 第三方, 支付",
		"The outside service's current API, its limits and failure modes, and how to test without calling it."},
	{"performance", false,
		"slow, faster, speed up, performance, latency, cache, caching, memory, concurrency, race, deadlock, 性能, 缓存, 延迟, 内存, 并发, 死锁",
		"The hot paths and shared state involved, and how this project can measure them."},
	{"interface", false,
		"ui, screen, page, dashboard, frontend, theme, dark mode, accessibility, 界面, 页面, 前端, 主题",
		"The components, styles and state handling that the new interface should reuse, and how screens are tested."},
}
