"""Writes the winner's whole strategy, in the format of docs/certificates.md."""
