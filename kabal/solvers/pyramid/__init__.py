"""The Pyramid family's exact solver, with every card known."""
