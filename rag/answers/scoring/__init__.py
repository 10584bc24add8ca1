"""The learned scorer, which gives each reading of a question a probability."""
