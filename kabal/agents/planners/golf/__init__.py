"""The Golf family's planner."""
