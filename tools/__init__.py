"""Scripts for maintainers. Run them from the root of a checkout."""
