is 'a long name is cut to its column' 'spring-catalog   1:00' format_row spring-catalogue-2026 60
