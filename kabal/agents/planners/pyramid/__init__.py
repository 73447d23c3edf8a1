"""The Pyramid family's planner."""
