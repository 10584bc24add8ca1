"""Model providers: keys, their tests, and the model that a user's personas answer with."""
