package lane_test

import (
	"strings"
	"testing"

	"flowgate/flow/lane"
)

func TestSecretIsFoundInEachFormThatAFileCanGiveIt(t *testing.T) {
	const value = "made-up-canary-123456789"
	r := project(t)
	r.Write(".env", "MODE=development\nPAYMENT_KEY="+value+"\n")
	s := start(t, r, false)
	for script, leaks := range map[string]bool{
		`printf %s $V | base64 >out`:                             true,
		`printf "a:$V" | base64 >out`:                            true,
		`printf "b$V!" | base64 >out`:                            true,
		`printf "$V" | base64 | fold -w 9 | sed 's/^/  /' >out`:  true,
		`echo $V | iconv -t utf-16 >out`:                         true,
		`touch cache-$V.json`:                                    true,
		`{ head -c 65530 /dev/zero | tr '\0' x; echo $V; } >out`: true,
		`printf made-up-canary-000000000 | base64 >out`:          false,
		`printf MODE=development | base64 >development`:          false,
	} {
		s.reset(lane.Tree{Base: s.base})
		found, err := s.pool.FindLeaks(t.Context(), s.base, s.build("V="+value+"; "+script))
		ok(t, err)
		if failure := lane.LeakFailure(found); (failure != nil) != leaks || leaks && strings.Contains(failure.Summary+failure.Output, value) {
			t.Errorf("`%s` gives %+v", script, failure)
		}
	}
}

func TestEncodedValueThatTheRepositoryHoldsAlreadyMayMove(t *testing.T) {
	r := project(t)
	r.Write(".env", "PAYMENT_KEY=made-up-canary-123456789\n")
	r.Sh("base64 <.env >old; git add old; git commit -qm old")
	s := start(t, r, false)
	if found, err := s.pool.FindLeaks(t.Context(), s.base, s.build("mv old new")); err != nil || len(found) > 0 {
		t.Errorf("found %v, %v", found, err)
	}
}
