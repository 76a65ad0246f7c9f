package board_test

import (
	"testing"

	"flowgate/ui/uitest"
)

func TestTheTimelineShowsTheLanesAndWhatIsLeft(t *testing.T) {
	watch(t, uitest.Running()).Press("t").Sees("in order it would be", "lane 2", "2.2.1", "The longest chain that is left").Press("esc").Sees("Tasks")
}
