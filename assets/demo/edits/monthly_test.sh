is 'a month has only its own entries' 'website          3:30
shop             1:00
total            4:30' sh punch report 2026-08
is 'a month that does not exist is refused' 'punch: 2026-13 is not a month: write it like 2026-08
status 2' sh -c 'sh punch report 2026-13; echo "status $?"'
