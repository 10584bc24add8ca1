"""The query language on a queryset: `rows` runs statements, `selecting` filters, and `running` operates."""
