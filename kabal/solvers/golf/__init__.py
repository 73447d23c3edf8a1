"""The Golf family's exact solver, with every card known."""
