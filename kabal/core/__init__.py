"""Plumbing that knows nothing of cards: errors, files, compiling, keys, workers and signals."""
