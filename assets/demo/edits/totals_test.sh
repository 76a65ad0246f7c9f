is 'a project is summed where it first appears' 'website 90
shop 10' given 'website 60
shop 10
website 30' totals
is 'a name that ends like another is kept apart' 'bookshop 5
shop 7' given 'bookshop 5
shop 7' totals
