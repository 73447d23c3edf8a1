"""The players of an evaluation: loading them on any worker, playing their games and timing them."""
