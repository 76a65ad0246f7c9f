is 'August may be 08' 2026-08 month_parse 2026-08
is 'August may be 8' 2026-08 month_parse 2026-8
is 'other months are left out' '2026-09-01 b' given '2026-08-31 a
2026-09-01 b' month_only 2026-09
