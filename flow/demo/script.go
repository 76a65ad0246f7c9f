package demo

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"flowgate/assets"
	"flowgate/flow/agent"
)

// script is assets/demo/script.toml, which explains its fields.
type script struct {
	Goal, Name                 string
	Problem, Question, Comment string
	Change                     struct {
		After, File, Quote, Text string
		Line                     int
	}
	Scenes []scene `toml:"scene"`
}

// scene is one recorded call. It is chosen by the call and the lane alone, so
// the story survives restarts, retries and a change of order.
type scene struct {
	Role               agent.Role
	Task, Heard, Lacks string
	Steps              []string
	Reply              string
}

var story = sync.OnceValue(func() (s script) {
	text, err := assets.Demo.ReadFile("demo/script.toml")
	if err == nil {
		err = toml.Unmarshal(text, &s)
	}
	if err != nil {
		panic(err) // it is built in
	}
	return s
})

// sceneFor always finds one, as the last scene has no conditions.
func (s script) sceneFor(c agent.Call) scene {
	return s.Scenes[slices.IndexFunc(s.Scenes, func(s scene) bool { return s.fits(c) })]
}

func (s scene) fits(c agent.Call) bool {
	if s.Role != "" && s.Role != c.Role || !strings.Contains(c.Prompt, s.Heard) {
		return false
	}
	if same, _ := path.Match(s.Task, c.Task); s.Task != "" && !same {
		return false
	}
	_, err := os.Stat(filepath.Join(c.Dir, s.Lacks))
	return s.Lacks == "" || err != nil
}
