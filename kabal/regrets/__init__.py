"""Exact regret: the win probability that each decision gave up against the fair-play optimum."""
