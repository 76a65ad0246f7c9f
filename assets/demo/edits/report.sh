# report reads entries, and prints each project's hours and their total.
report() {
	while read -r _ from to project; do
		echo "$project $(clock_span "$from" "$to")"
	done | totals | {
		total=0
		while read -r project minutes; do
			format_row "$project" "$minutes"
			total=$((total + minutes))
		done
		format_row total "$total"
	}
}
