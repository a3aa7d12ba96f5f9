"""Facts about a whole game: its openings, statistics, census and draft."""
