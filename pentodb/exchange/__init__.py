"""Moving values out as text, and in from text or another database."""
