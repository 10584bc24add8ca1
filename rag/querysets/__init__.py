"""Queries over every row behind a page's table, and not only those that it shows.

`tickets` and `replay` rebuild the page for the asking user, `finding` reads its queryset and columns,
`matching` pairs those with what the browser read, `sampling` gives rows to read a question by, and `sql` runs
the query. `reach` is the way in.
"""
