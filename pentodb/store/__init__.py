"""All that is stored: the database, and the answers that are shipped."""
