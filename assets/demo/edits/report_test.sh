is 'the report has a row for each project, and the total' 'website          4:45
shop             1:00
total            5:45' sh punch report
is 'with no sheet the total is zero' 'total            0:00' \
	sh -c 'PUNCH_SHEET=test/absent.txt sh punch report'
