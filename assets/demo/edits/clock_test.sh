is '10:00 to 12:30 is 150 minutes' 150 clock_span 10:00 12:30
is '09:00 to 12:30 is 210 minutes' 210 clock_span 09:00 12:30
is '08:08 to 08:09 is 1 minute' 1 clock_span 08:08 08:09
