# clock_minutes HH:MM prints the minutes since midnight.
clock_minutes() {
	hour=${1%:*} minute=${1#*:}
	echo $(($hour * 60 + $minute))
}

# clock_span FROM TO prints the minutes from one time to the other.
clock_span() {
	from=$(clock_minutes "$1") && to=$(clock_minutes "$2") || return
	echo $((to - from))
}
