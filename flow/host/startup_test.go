package host

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"

	"flowgate/state/journal"
)

func TestAWaitForTheStartupLockThatIsCancelledLetsGoOfIt(t *testing.T) {
	dir := journal.Dir(t.TempDir())
	// The bubble ends only once the abandoned wait has got the lock and dealt with it.
	synctest.Test(t, func(t *testing.T) {
		release, err := lockStartup(t.Context(), dir)
		if err != nil {
			t.Fatal(err)
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := lockStartup(cancelled, dir); !errors.Is(err, context.Canceled) {
			t.Fatalf("the wait ended with %v", err)
		}
		release()
		synctest.Wait()
	})

	release, err := lockStartup(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	release()
}
