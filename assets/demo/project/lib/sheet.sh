# The sheet has an entry on each line: DATE FROM TO PROJECT.
sheet=${PUNCH_SHEET:-timesheet.txt}

die() {
	echo "punch: $1" >&2
	exit 2
}

# sheet_add DATE FROM TO PROJECT appends an entry.
sheet_add() {
	case "$#: $*" in
	"4: "????-??-??" "[0-2][0-9]:[0-5][0-9]" "[0-2][0-9]:[0-5][0-9]" "?*) echo "$*" >>"$sheet" ;;
	*) die 'an entry looks like: 2026-09-03 09:00 12:30 website' ;;
	esac
}

# sheet_entries prints the entries, without comments and blank lines.
sheet_entries() {
	[ -f "$sheet" ] || return 0
	while read -r entry; do
		case $entry in '' | '#'*) ;; *) echo "$entry" ;; esac
	done <"$sheet"
}
