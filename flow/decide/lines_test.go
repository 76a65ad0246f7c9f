package decide_test

import (
	"fmt"
	"testing"

	"flowgate/flow/decide"
)

func TestManyFilesThatAreLargeOnlyTogetherAreADoubt(t *testing.T) {
	var lines decide.LineDoubts
	piece := make([]byte, 3<<20)
	for file := range 7 {
		if doubts := lines.Doubts(); len(doubts) > 0 {
			t.Fatalf("%d files give %q", file, doubts)
		}
		lines.See(fmt.Sprint(file), true, piece)
	}
	if len(lines.Doubts()) != 1 {
		t.Errorf("the doubts are %q", lines.Doubts())
	}
}
