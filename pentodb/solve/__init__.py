"""One position: what is known of it, else a search; and backing values up."""
