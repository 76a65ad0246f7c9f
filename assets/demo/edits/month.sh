# month_parse TEXT prints a month as YYYY-MM. No text means every month.
month_parse() {
	case $1 in
	'') return 0 ;;
	[0-9][0-9][0-9][0-9]-[1-9] | [0-9][0-9][0-9][0-9]-0[1-9] | [0-9][0-9][0-9][0-9]-1[0-2]) ;;
	*) die "$1 is not a month: write it like 2026-08" ;;
	esac
	number=${1#*-}
	# printf reads a leading zero as octal too.
	printf '%s-%02d\n' "${1%-*}" "${number#0}"
}

# month_only MONTH passes on the entries that begin in that month.
month_only() {
	while read -r entry; do
		case $entry in "$1"*) echo "$entry" ;; esac
	done
}
