package subject_test

import (
	"regexp"
	"strings"
	"testing"

	"flowgate/flow/subject"
)

var task = subject.Subject{Written: "Add the cart.", Paths: []string{"web/cart/cart.ts", "web/cart/cart.test.ts"}}

func TestOurSubjectsFollowTheHistory(t *testing.T) {
	for history, want := range map[string]string{
		"Start":                                      "Add the cart.",
		"chore: init":                                "feat: add the cart",
		"feat(api): a|fix(web): b|Merge it":          "feat(web): add the cart",
		"feat(api): One|fix: Two|docs: Three":        "feat: Add the cart",
		"Add one|Fix two|fix: three":                 "Add the cart",
		"net/http: one|os: two|all: three":           "web/cart: add the cart",
		"[SHOP-1] One|[SHOP-22] Two|[OPS-3] Release": "[SHOP-7] Add the cart",
	} {
		style := subject.Learn(strings.Split(history, "|"), []string{"feature/SHOP-7-cart"})
		if got := style.Word(task); got != want {
			t.Errorf("after %q: got %q, want %q", history, got, want)
		}
		if got := style.Word(subject.Subject{Written: "WIP: mine", Given: true}); got != "WIP: mine" {
			t.Errorf("after %q a plan's own subject became %q", history, got)
		}
	}
}

func TestARefusedSubjectIsRewordedUntilTheHookAcceptsIt(t *testing.T) {
	long := subject.Subject{Written: "API returns 409 when an order that was already paid for is paid for again", Type: "fix"}
	for _, c := range []struct {
		subject             subject.Subject
		accepts, says, want string
	}{
		{task, `^feat: [a-z]`, "", "feat: add the cart"},
		{task, `^feat: [a-z]`, "✖   type may not be empty [type-empty]", "feat: add the cart"},
		{task, `^feat\((db|ui)\): `, "✖   scope must be one of [db, ui] [scope-enum]", "feat(db): add the cart"},
		{task, `^feat\((api|web)\): `, "Allowed scopes: api | web", "feat(web): add the cart"},
		{task, `^feat\(web\): `, "", "feat(web): add the cart"},
		{task, `^(feature|bug): `, "type must be one of [feature, bug]", "feature: add the cart"},
		{task, `^SHOP-\d+ `, "", "SHOP-7 Add the cart"},
		{long, `^fix: [a-z]`, "", "fix: api returns 409 when an order that was already paid for is paid for again"},
		{long, `^.{1,30}$`, "header must not be longer than 30 characters", "fix: API returns 409 when an"},
		{long, `^[A-Z].{1,49}$`, "", "SHOP-7: API returns 409 when an order that was"},
		{task, `^never$`, "", ""},
	} {
		style := subject.Learn([]string{"Start"}, []string{"SHOP-7"})
		got, accepts := style.Word(c.subject), regexp.MustCompile(c.accepts)
		for refused := []string{got}; !accepts.MatchString(got); refused = append(refused, got) {
			form, ok := style.Another(c.subject, refused, c.says)
			if got = ""; !ok {
				break
			}
			got = form.Word(c.subject, style.Ticket)
		}
		if got != c.want {
			t.Errorf("for %s: got %q, want %q", c.accepts, got, c.want)
		}
	}
}
