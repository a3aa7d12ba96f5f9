"""For players: analysis, reviews, strategies and the opponent."""
