package state

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// invent fills every stored field of a value. Its words and numbers are few, so
// that invented events refer to one another.
func invent(v reflect.Value, pick func(n int) int) {
	words := []string{"1", "2", "1/B1", "tasks", "design", "", "pass", "running", "delivery", "builder", "\",\"data\":\x00\n登}"}
	switch v.Kind() {
	case reflect.String:
		v.SetString(words[pick(len(words))])
	case reflect.Int, reflect.Int64:
		v.SetInt(int64(pick(5) - 1))
	case reflect.Uint8:
		v.SetUint(uint64(pick(256)))
	case reflect.Float64:
		v.SetFloat(float64(pick(4)) / 4)
	case reflect.Bool:
		v.SetBool(pick(2) == 1)
	case reflect.Pointer:
		if pick(4) > 0 {
			v.Set(reflect.New(v.Type().Elem()))
			invent(v.Elem(), pick)
		}
	case reflect.Slice:
		for range pick(4) {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			invent(v.Index(v.Len()-1), pick)
		}
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		invent(value, pick)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				invent(value, pick)
			}
		}
	default:
		panic("an event cannot hold a " + v.Type().String())
	}
}

func invented(name string, pick func(n int) int) Body {
	body := reflect.New(reflect.TypeOf(bodies[name]).Elem())
	invent(body.Elem(), pick)
	return body.Interface().(Body)
}

func TestEveryEventSurvivesTheJournal(t *testing.T) {
	for name := range bodies {
		written := Event{7, time.Date(2030, 1, 2, 3, 4, 5, 6000, time.UTC), invented(name, func(n int) int { return n - 1 })}
		line, err := json.Marshal(written)
		var read Event
		if err == nil {
			err = json.Unmarshal(line, &read)
		}
		if err != nil || read.Type() != name || !reflect.DeepEqual(read, written) {
			t.Errorf("%s came back as %+v (%v) from %s", name, read.Body, err, line)
		}
	}
}

func TestEveryEventHasANameThatTheManualLists(t *testing.T) {
	named := map[string]bool{}
	manual, _ := os.ReadFile("../docs/files.md")
	for name, body := range bodies {
		named[reflect.TypeOf(body).Elem().Name()] = true
		if !strings.Contains(string(manual), "`"+name+"`") {
			t.Errorf("docs/files.md does not list %s", name)
		}
	}
	files, _ := filepath.Glob("*.go")
	for _, path := range files {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, decl := range file.Decls {
			if f, ok := decl.(*ast.FuncDecl); ok && f.Name.Name == "apply" && f.Recv != nil {
				if event := f.Recv.List[0].Type.(*ast.StarExpr).X.(*ast.Ident).Name; !named[event] {
					t.Errorf("%s has no name in event.go", event)
				}
			}
		}
	}
}

// FuzzEvent parses any line. What it accepts, it can fold, write and read again.
func FuzzEvent(f *testing.F) {
	for name := range bodies {
		line, _ := Event{Seq: 1, Body: invented(name, func(n int) int { return min(1, n-1) })}.MarshalJSON()
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		var e, again Event
		if e.UnmarshalJSON(line) != nil {
			return
		}
		s, _ := Fold([]Event{e})
		readAll(t, s)
		if line, err := e.MarshalJSON(); err == nil && (again.UnmarshalJSON(line) != nil || again.Type() != e.Type()) {
			t.Errorf("%s cannot be read again", line)
		}
	})
}

// FuzzApply folds well-formed events in an order that no coordinator would write.
func FuzzApply(f *testing.F) {
	for seed := range uint64(10) {
		f.Add(seed)
	}
	all := slices.Sorted(maps.Keys(bodies))
	f.Fuzz(func(t *testing.T, seed uint64) {
		random, s := rand.New(rand.NewPCG(seed, 0)), new(State)
		for range 2000 {
			name := all[random.IntN(len(all))]
			if name == "plan_accepted" && len(s.Cards) > 0 && random.IntN(20) > 0 {
				continue // give the cards time to get somewhere
			}
			_ = s.Apply(Event{Seq: s.Seq + 1, Body: invented(name, random.IntN)}) // most are refused
			readAll(t, s)
		}
	})
}

// readAll calls what front ends call on a state.
func readAll(t *testing.T, s *State) {
	t.Helper()
	_, _, _, _ = s.Needs(), s.NotPassed(), s.Running(), s.File()
	if p := s.Progress(); s.Outcome() == Complete && s.Document(PhaseTasks) != nil && p.Done != p.Total {
		t.Errorf("complete with %+v", p)
	}
	for _, card := range s.Cards {
		_, _, _, _ = s.PhaseTitle(card.Phase), s.Group(card.Group), s.Held(card.Group), card.Fix(FixOpen)
	}
	for _, d := range s.Documents {
		_, _, _ = s.Stale(d), d.OpenComments(), d.Errors()
	}
	for _, q := range s.Questions {
		q.Chosen()
	}
	for _, review := range s.Reviews {
		review.Last()
	}
}
