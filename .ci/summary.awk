# Shortens the output of `go test -v`: a line for each package that passed, its
# skipped tests, and all that the others said.
/^ *--- PASS/ { passed++; next }
/^ *--- FAIL/ { failed++ }
/^ *--- SKIP/ { skipped++; print; next }
/^=== (RUN|PAUSE|CONT)/ || /^\?/ { next }
/^ok / { print; held = 0; next }
{ said[held++] = $0 }
/^FAIL\t/ { flush() }
END { flush(); printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped }

function flush(i) {
	for (i = 0; i < held; i++) print said[i]
	held = 0
}
