"""From a claimed question to its stored reply, in this order:

1. `serving` takes the most urgent item, and chooses between a memory, a model and `personas.keyless`.
2. `briefing` gathers what the persona is told, and `dialogue` makes a model's messages of that.
3. `generation` has pydantic-ai's agent run the model and its `tools`, and counts each request's tokens.
4. `delivery` shows the text as it grows, and stores the reply once.
"""
