"""What is known, on disk: records, the database, the book and text exchange."""
