"""The answers that come with the package."""
