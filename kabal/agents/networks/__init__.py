"""The trained agent: its network, its weights format and the shipped weights."""
