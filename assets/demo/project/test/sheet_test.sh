is 'list leaves out comments and blank lines' '2026-08-27 09:00 12:30 website
2026-08-28 13:00 14:00 shop
2026-09-01 08:45 10:00 website' sh punch list
is 'add refuses a time with no minutes' 'punch: an entry looks like: 2026-09-03 09:00 12:30 website' \
	sh punch add 2026-09-03 9 12 website
