# format_row NAME MINUTES prints a row of the report, with the time as H:MM.
format_row() {
	printf '%-14.14s %3d:%02d\n' "$1" $(($2 / 60)) $(($2 % 60))
}
