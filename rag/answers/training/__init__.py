"""Retraining the scorer: examples, the grade of each of their readings, and the fit."""
