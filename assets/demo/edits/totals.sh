# totals reads "PROJECT MINUTES" lines, and prints one for each project, in the
# order in which they first appear.
totals() {
	sums=''
	while read -r project minutes; do
		case "$sums " in
		*" $project="*)
			rest=${sums#*" $project="}
			sum=${rest%% *}
			sums="${sums%%" $project="*} $project=$((sum + minutes))${rest#"$sum"}"
			;;
		*) sums="$sums $project=$minutes" ;;
		esac
	done
	for pair in $sums; do echo "${pair%=*} ${pair##*=}"; done
}
