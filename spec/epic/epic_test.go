package epic_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"flowgate/spec/doc"
	"flowgate/spec/epic"
)

const shop = `# Epic: shop

## Vision

Sell things.

## 2. Specs

### 1. catalogue

**Goal:** List the products.
**Boundaries:** No prices.
**Interfaces:**
- **List:** all products
~~~
### 9. fenced
**Goal:** not one
~~~
**Depends on:** none

---

### 2. cart

- **Goal**：Hold products.
- **Depends on**：1

### 3. checkout

**Goal:** Take payment.
**Depends on:** catalogue and cart (for its totals, mostly)

## Risks

### 1. Fraud

It happens.
`

func TestTheTriagersFormIsRead(t *testing.T) {
	e := epic.Parse(shop)
	equal(t, []any{e.Name, e.Vision, len(e.Specs), len(epic.Lint(shop))}, []any{"shop", "Sell things.", 3, 0})
	first := e.Specs[0]
	equal(t, []string{first.Name, first.Goal, first.Boundaries}, []string{"catalogue", "List the products.", "No prices."})
	equal(t, first.Interfaces, "- **List:** all products\n~~~\n### 9. fenced\n**Goal:** not one\n~~~")
	equal(t, [][]string{first.Depends, e.Specs[1].Depends, e.Specs[2].Depends}, [][]string{nil, {"catalogue"}, {"catalogue", "cart"}})
}

func TestAForgottenFenceHidesNoSpec(t *testing.T) {
	text := strings.NewReplacer("none", "none\n\n**Sketch:**\n```go\nList()", "Take payment.", "Take payment.\n```go\nPay()\n```").Replace(shop)
	equal(t, len(epic.Parse(text).Specs), 3)
}

func TestASpecIsReadyWhenItsDependenciesAreDone(t *testing.T) {
	is := func(want string) func(string) bool { return func(name string) bool { return name == want } }
	e := epic.Parse(shop)
	equal(t, e.Statuses(is(""), is("catalogue")), []epic.Status{epic.Started, epic.Blocked, epic.Blocked})
	equal(t, e.Statuses(is("catalogue"), is("catalogue")), []epic.Status{epic.Done, epic.Ready, epic.Blocked})
}

func TestLintNamesTheLine(t *testing.T) {
	for text, want := range map[string]string{
		"": "1 error the epic has no specs",
		strings.Replace(shop, "none", "checkout", 1):                "9 error these specs wait for each other: catalogue → checkout → catalogue",
		strings.Replace(shop, "none", "basket", 1):                  `9 error catalogue depends on "basket"`,
		strings.Replace(shop, "none", "7", 1):                       `9 error catalogue depends on "7"`,
		strings.Replace(shop, "3. checkout", "3. Cart", 1):          "28 error cart is already a spec on line 23",
		strings.Replace(shop, "**Goal:** Take payment.", "Text", 1): "28 error checkout has no goal",
	} {
		if got := fmt.Sprint(epic.Lint(text)); !strings.Contains(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestContextIsBoundedAndKeepsEveryPart(t *testing.T) {
	long := strings.Repeat("很长 ", 50_000)
	e := epic.Parse(strings.NewReplacer("things.", "things."+long, "products.", "products."+long, "all products", "all products"+long).Replace(shop))
	context := e.Context("cart")
	for _, want := range []string{"Sell things.", "Hold products.", "all products", "checkout: Take payment."} {
		if !strings.Contains(context, want) || len(context) > 20<<10 {
			t.Errorf("%d bytes; want %q in under 20 KiB", len(context), want)
		}
	}
	equal(t, e.Context("unknown"), "")
}

func TestListFindsEpicsByTheirFile(t *testing.T) {
	root := t.TempDir()
	if names, err := epic.List(root); names != nil || err != nil {
		t.Errorf("got %v, %v", names, err)
	}
	if err := doc.Write(epic.Path(root, "shop"), []byte(shop)); err != nil {
		t.Fatal(err)
	}
	names, _ := epic.List(root)
	equal(t, names, []string{"shop"})
}

func TestRealEpicsHaveTheDependenciesThatTheyState(t *testing.T) {
	data := os.Getenv("FLOWGATE_TEST_DATA")
	if data == "" {
		t.Skip("needs the corpus of real epics in $FLOWGATE_TEST_DATA")
	}
	for prefix, want := range map[string][]int{ // the number of dependencies of each spec
		"conquer": {0, 1, 2, 2, 1, 2, 1, 3, 2, 4}, "ha-ev": {0, 1, 1, 1, 1, 1, 6}, "smart": {0, 0, 0, 1, 2},
	} {
		paths, _ := filepath.Glob(filepath.Join(data, "corpus/other/epic", prefix+"*"))
		raw, err := doc.Read(strings.Join(paths, ""))
		if err != nil {
			t.Fatal(err)
		}
		var got []int
		for _, s := range epic.Parse(doc.Text(raw)).Specs {
			got = append(got, len(s.Depends))
			equal(t, s.Interfaces != "", true)
		}
		equal(t, got, want)
		for _, problem := range epic.Lint(doc.Text(raw)) {
			equal(t, problem.Severity, doc.Warning)
		}
	}
}

// equal fails the test unless two values are deeply equal.
func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}
