"""The fair-play optimum: exact expectimax for a Golf player who cannot see the stock."""
