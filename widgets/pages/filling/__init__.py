"""From a field's name and a value, as a user or a model words them, to an exact change on a listed page.

`fields` finds the one field, `choices` and `dates` read the value, and `changes` makes what a card shows.
Whatever is absent or could mean two things is `Refused`, with a sentence that says which.
"""
