"""Embeddings and passages, answers without a model, and prompts within a token budget."""
