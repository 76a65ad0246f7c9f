package lane_test

import (
	"strings"
	"testing"

	"flowgate/flow/git/gittest"
	"flowgate/flow/lane"
)

func withSubmodule(t *testing.T) *gittest.Repo {
	t.Helper()
	r, library := project(t), gittest.New(t, "lib", "v1\n")
	r.Git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", library.Dir, "deps/lib")
	r.Commit("Add a library")
	r.Sh("rm -rf '" + library.Dir + "'")
	return r
}

func TestSubmodulesComeFromTheCheckoutAndEditsInThemAreReported(t *testing.T) {
	r := withSubmodule(t)
	config := r.Read(".git/config")
	s := start(t, r, false)
	same(t, "library", s.agent.Sh("cat deps/lib/lib; git status --short"), "v1")
	same(t, "edited, though untouched", s.save().Submodules, nil)

	for _, script := range []string{"echo edit >deps/lib/lib", "echo >deps/lib/new", "echo edit >deps/lib/lib; git -C deps/lib commit -qam Mine; git commit -qam Bump"} {
		s.agent.Sh(script)
		saved := s.save()
		same(t, script+": saved", s.changed(s.base, saved.Commit), "")
		same(t, script+": edited", saved.Submodules, []string{"deps/lib"})
		s.reset(lane.Tree{Base: s.base})
		same(t, script+": library", s.agent.Sh("cat deps/lib/[ln]*"), "v1")
	}
	second := gittest.At(t, r.Path("deps/lib")).Commit("Two", "lib", "v2\n")
	work := s.build("git -C deps/lib checkout -q " + second)
	same(t, "a move to a commit that the user has", s.changed(s.base, work), "M deps/lib")
	s.reset(lane.Tree{Base: s.base, Work: work})
	same(t, "library", s.agent.Read("deps/lib/lib"), "v2\n")
	ok(t, s.pool.Close(nil))
	same(t, "settings", r.Read(".git/config"), config)
}

func TestALaneIsAsSparseAsTheCheckoutButHasTheSpecsOwnWork(t *testing.T) {
	r := project(t, "web/app", "web\n", "api/app", "api\n")
	r.Git("sparse-checkout", "set", "web")
	s := start(t, r, false)
	same(t, "the lane", s.agent.Sh("ls */app; git status --short"), "web/app")

	work := s.build("echo new >web/app; mkdir docs; echo new >docs/page")
	same(t, "saved", s.changed(s.base, work), "A docs/page,M web/app")
	s.use(s.pool.Take(lane.ForProof), nil)
	s.reset(lane.Tree{Base: s.base, Work: work})
	same(t, "the proof lane", s.agent.Sh("ls */app docs/page"), "docs/page\nweb/app")
}

func TestFiltersWorkAsInTheCheckout(t *testing.T) {
	for name, filter := range map[string]struct{ program, enable string }{
		"the user's own": {"tr", `git config filter.x.clean "tr a-y b-z"; git config filter.x.smudge "tr b-z a-y"; echo 'data filter=x' >.gitattributes`},
		"git-crypt":      {"git-crypt", "git-crypt init; echo 'data filter=git-crypt diff=git-crypt' >.gitattributes"},
		"LFS":            {"git-lfs", "git lfs install --local; git lfs track data"},
	} {
		t.Run(name, func(t *testing.T) {
			needs(t, filter.program)
			r := project(t)
			r.Sh(filter.enable)
			r.Commit("Data", "data", "plain one\n")
			s := start(t, r, false)
			same(t, "the lane", s.agent.Sh("cat data; touch data; git status --short"), "plain one")

			work := s.build("echo plain two >data; git commit -qam Mine")
			if stored := r.Git("cat-file", "blob", work+":data"); strings.Contains(stored, "plain") {
				t.Errorf("the file is stored unfiltered: %q", stored)
			}
			r.Git("merge", "-q", "--ff-only", work)
			same(t, "the checkout", r.Read("data"), "plain two\n")
		})
	}
}

func TestAgentsSeeTheHistoryAndTagsOfShallowAndSHA256Repositories(t *testing.T) {
	for name, script := range map[string]string{
		"shallow": `git clone -q --depth 1 "file://$PWD" ../copy`,
		"SHA-256": "git init -q --object-format=sha256 ../copy; cd ../copy; echo a >a; git add a; git commit -qm One; git switch -qc feat",
	} {
		t.Run(name, func(t *testing.T) {
			origin := project(t)
			origin.Commit("Second")
			origin.Sh(script)
			r := gittest.At(t, origin.Path("../copy"))
			r.Git("tag", "-am", "One", "v1")
			s := start(t, r, false)
			same(t, "history", s.agent.Sh("git describe; git rev-list --count HEAD"), "v1\n1")
			same(t, "saved", s.changed(s.base, s.build("echo new >a; git commit -qam Mine")), "M a")
		})
	}
}

func TestAnIncludedValueIsFoundAnywhereInAChange(t *testing.T) {
	r := project(t, "known", "in-the-repository-1234\n")
	r.Write(".env", "PAYMENT_KEY=made-up-canary-123456789\nMODE=development\nOLD=in-the-repository-1234\nDB_PASSWORD=hunter\n")
	s := start(t, r, false)
	for script, want := range map[string]string{
		"cp .env copy": "PAYMENT_KEY certain, MODE doubtful, DB_PASSWORD certain",
		`{ head -c 65530 /dev/zero; printf made-up-canary-123456789; } >binary`:             "PAYMENT_KEY certain",
		`echo '* -diff' >.gitattributes; seq 50000 >long; echo made-up-canary-123456789 >z`: "PAYMENT_KEY certain",
		"echo for development, a hunter >notes":                                             "MODE doubtful, DB_PASSWORD doubtful",
		"cp known again":                                                                    "",
	} {
		s.reset(lane.Tree{Base: s.base})
		s.prepare("")
		leaks, err := s.pool.FindLeaks(t.Context(), s.base, s.build(script))
		ok(t, err)
		var found []string
		for _, leak := range leaks {
			found = append(found, leak.Key+map[bool]string{true: " certain", false: " doubtful"}[leak.Certain])
		}
		same(t, script, strings.Join(found, ", "), want)
	}
}
