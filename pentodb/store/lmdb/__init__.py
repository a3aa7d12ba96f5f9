"""The database: records in LMDB."""
