# clock_minutes HH:MM prints the minutes since midnight.
clock_minutes() {
	hour=${1%:*} minute=${1#*:}
	# With a leading zero the shell reads a number as octal, where 08 and 09 are errors.
	echo $((${hour#0} * 60 + ${minute#0}))
}

# clock_span FROM TO prints the minutes from one time to the other.
clock_span() {
	from=$(clock_minutes "$1") && to=$(clock_minutes "$2") || return
	echo $((to - from))
}
