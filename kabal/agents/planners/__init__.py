"""The planners: search that is given only the observation."""
