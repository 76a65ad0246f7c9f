is '22:30 to 01:00 is 150 minutes' 150 clock_span 22:30 01:00
is '23:59 to 00:00 is 1 minute' 1 clock_span 23:59 00:00
