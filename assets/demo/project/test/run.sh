#!/bin/sh
# Runs test/NAME_test.sh for each NAME given, or else all of them.

# is WHAT WANT COMMAND... checks what a command prints.
is() {
	what=$1 want=$2
	shift 2
	got=$("$@" 2>&1)
	if [ "$got" = "$want" ]; then
		echo "ok - $what"
		passed=$((passed + 1))
	else
		printf 'not ok - %s\n  want: %s\n  got:  %s\n' "$what" "$want" "$got"
		failed=$((failed + 1))
	fi
}

# given TEXT COMMAND... runs a command with TEXT as its input.
given() {
	text=$1
	shift
	echo "$text" | "$@"
}

export PUNCH_SHEET=test/sheet.txt
for library in lib/*.sh; do . "./$library"; done
passed=0 failed=0
[ $# -gt 0 ] || set -- '*'
for name; do
	for file in test/${name}_test.sh; do
		[ -f "$file" ] || { echo "there is no $file" && exit 1; }
		. "./$file"
	done
done
echo "$passed passed, $failed failed"
[ "$failed" -eq 0 ]
