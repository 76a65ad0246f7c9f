is '95 minutes are 1:35' 'website          1:35' format_row website 95
is 'minutes have two digits' 'shop             0:05' format_row shop 5
is 'hours go past 24' 'total          160:00' format_row total 9600
