"""What a view lists, and which columns it prints for every row straight from the database.

`listings` recognises the view. `changelists`, `templates` and `wagtail` read its columns.
"""
