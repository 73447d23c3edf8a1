"""A training run around the algorithm: setting it up, validating it, and its folder."""
