package lane_test

import "testing"

func TestRedactKeepsAValueThatTheRepositoryHolds(t *testing.T) {
	r := project(t)
	r.Sh("echo 'import store/postgres' >db.txt && git add db.txt && git commit -qm 'Add a store'")
	r.Write(".env", "DB_USER=postgres\nDB_HOST=orders.internal\n")

	same(t, "text", start(t, r, false).pool.Redact("store/postgres dials orders.internal"), "store/postgres dials [redacted]")
}
