"""Help on a listed page: filling in fields, linking to a row and pointing at a control.

Without a model, `wishes`, `clauses` and `fills` read a request to fill, and `rows` and `controls` the others.
A model calls the same look-ups through `tools`.
"""
