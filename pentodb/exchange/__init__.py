"""Moving values out to files, and in from files or other databases."""
