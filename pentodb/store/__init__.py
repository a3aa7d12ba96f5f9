"""What is known, on disk: records, the database and the book. The only user of LMDB."""
