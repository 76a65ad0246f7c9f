package lane_test

import (
	"strings"
	"testing"

	"flowgate/flow/lane"
)

func TestSecretIsFoundInEachFormThatAFileCanGiveIt(t *testing.T) {
	const value = "made-up-canary-123456789"
	r := project(t)
	r.Write(".env", "# Get a key: https://pay.example/keys?v=2\nMODE=development\nPAYMENT_KEY="+value+"\n")
	s := start(t, r, false)
	for script, leaks := range map[string]bool{
		`printf %s $V | base64 >out`:                             true,
		`printf "a:$V" | base64 >out`:                            true,
		`printf "b$V!" | base64 >out`:                            true,
		`printf "$V" | base64 | fold -w 9 | sed 's/^/  /' >out`:  true,
		`echo $V | iconv -t utf-16 >out`:                         true,
		`echo https://pay.example/keys?v=2 >out`:                 false,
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

func TestSecretIsFoundWhenItIsOnlyPartOfAValue(t *testing.T) {
	const value = "made-up-canary-123456789"
	r := project(t, ".worktreeinclude", "build/settings\n")
	for _, line := range []string{
		`{"type":"account","client_secret":"` + value + `","x":1}`,
		`HOOK=https://hooks.example/x?token=` + value + `&a=1`,
		`DB="Server=db;Password=` + value + `;User=app"`,
		`HEADER="Bearer ` + value + `"`,
	} {
		r.Write("build/settings", line+"\n")
		s := start(t, r, false)
		found, err := s.pool.FindLeaks(t.Context(), s.base, s.build("echo "+value+" >out"))
		if err != nil || lane.LeakFailure(found) == nil {
			t.Errorf("%s gives %v, %v", line, found, err)
		}
	}
}

func TestSecretStaysOneAfterItsFileIsRemovedFromTheCheckout(t *testing.T) {
	r := project(t)
	r.Write(".env", "PAYMENT_KEY=made-up-canary-123456789\n")
	s := start(t, r, false)
	s.prepare("")
	r.Sh("rm .env")

	found, err := s.pool.FindLeaks(t.Context(), s.base, s.build("cp .env out"))

	if err != nil || lane.LeakFailure(found) == nil {
		t.Errorf("found %v, %v", found, err)
	}
	same(t, "in base64", s.pool.Redact("use bWFkZS11cC1jYW5hcnktMTIzNDU2Nzg5"), "use [redacted:PAYMENT_KEY]")
}

func TestMaskHidesSecretsAndLeavesOrdinaryText(t *testing.T) {
	const key = "made-up-canary-123456789-and-its-long-tail-987654321"
	t.Setenv("SHOP_API_TOKEN", "made-up-inherited-0a1b2c3d")
	r := project(t, "README.md", "See https://shop.example/docs?v=2\n")
	r.Write(".env", "PAYMENT_KEY="+key+"\nHOST=localhost\nDB_PASSWORD=postgres\nDOCS=https://shop.example/docs?v=2\n")
	mask := start(t, r, false).pool.Masker()
	for text, want := range map[string]string{
		"refused " + key + " twice, " + key:      "refused [redacted:PAYMENT_KEY] twice, [redacted:PAYMENT_KEY]",
		"cut at " + key[:30] + "…":               "cut at [redacted:PAYMENT_KEY]",
		"a " + key[:20] + "\n" + key[20:] + " b": "a [redacted:PAYMENT_KEY]\n[redacted:PAYMENT_KEY] b",
		"T=made-up-inherited-0a1b2c3d":           "T=[redacted:SHOP_API_TOKEN]",
		"DB_PASSWORD=postgres":                   "DB_PASSWORD=[redacted:DB_PASSWORD]",
		"postgres on localhost is down":          "postgres on localhost is down",
		"GET https://shop.example/docs?v=2":      "GET https://shop.example/docs?v=2",
	} {
		same(t, text, mask(text), want)
	}
}

func TestSettingsThatHonestWorkMayHoldAreToldFromSecrets(t *testing.T) {
	t.Setenv("SHOP_API_TOKEN", "made-up-inherited-0a1b2c3d")
	r := project(t)
	for _, c := range []struct {
		setting, written string
		secret           bool
	}{
		{"NEXTAUTH_URL=http://localhost:3000", "NEXTAUTH_URL=http://localhost:3000", false},
		{"AUTH_PROVIDER=google", "AUTH_PROVIDER=google", false},
		{"CLOUD_CREDENTIALS=./keys/service-account.json", "CLOUD_CREDENTIALS=./keys/service-account.json", false},
		{"DB_CLIENT=sqlite3", "import sqlite3", false},
		{"MODEL=large-4o-mini-20240718", "model: large-4o-mini-20240718", false},
		{"MAX_UPLOAD=10485760", "limit = 10485760", false},
		{"MAIL_FROM=noreply@shop.example", "from noreply@shop.example", false},
		{`HOSTS=["localhost","127.0.0.1"]`, `HOSTS=["localhost","127.0.0.1"]`, false},
		{"NODE_OPTIONS=--max-old-space-size=4096", "node --max-old-space-size=4096", false},
		{`VITE_APP_KEY="${APP_KEY}"`, `VITE_APP_KEY="${APP_KEY}"`, false},
		{`PRIVATE_KEY="-----BEGIN PRIVATE KEY-----\nZq81madeupXk"`, `starts("-----BEGIN PRIVATE KEY-----")`, false},
		{`PRIVATE_KEY="-----BEGIN PRIVATE KEY-----\nZq81madeupXk"`, "Zq81madeupXk", true},
		{"CHAT_HOOK=https://chat.example/hooks/T0/Zq81madeupXk", "https://chat.example/hooks/T0/Zq81madeupXk", true},
		{"DB_PASSWORD=hunter22", "login hunter22", true},
		{"DB_PASSWORD=made-up-horse-battery", "login made-up-horse-battery", true},
		{"DB_PASSWORD='made/up+77&x'", "db://app:made%2Fup%2B77%26x@host", true},
		{"DB=db://app:made%2Fup77@host/a", "db://app:made%2Fup77@other/b", true},
		{"DB=db://app:madeup@host/a", "db://app:madeup@host/a", true},
		{"# DB=db://app:Zq81madeupXk@host/a", "# DB=db://app:Zq81madeupXk@host/a", true},
		{"A=1\rKEY=Zq81madeupXk\rB=2", "Zq81madeupXk", true},
		{"", "made-up-inherited-0a1b2c3d", true},
	} {
		r.Write(".env", c.setting+"\n")
		s := start(t, r, false)
		found, err := s.pool.FindLeaks(t.Context(), s.base, s.build("echo '"+c.written+"' >out"))
		ok(t, err)
		if refused, masked := lane.LeakFailure(found) != nil, s.pool.Masker()(c.written) != c.written; refused != c.secret || masked != c.secret {
			t.Errorf("with %q, %q is refused: %v, masked: %v", c.setting, c.written, refused, masked)
		}
	}
}

func TestEnvFileThatLanesDoNotGetStillHoldsSecrets(t *testing.T) {
	r := project(t, ".worktreeinclude", "build/settings\n")
	r.Write(".env", "PAYMENT_KEY=made-up-canary-123456789\n")

	same(t, "text", start(t, r, false).pool.Masker()("made-up-canary-123456789"), "[redacted:PAYMENT_KEY]")
}
