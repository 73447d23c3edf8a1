"""Results as tables and figures: of one game, and of games by agents."""
