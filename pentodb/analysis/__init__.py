"""Questions about many positions: analyze, review, the opponent, openings and statistics."""
