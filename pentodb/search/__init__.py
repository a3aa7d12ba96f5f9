"""Proves values and finds tilings. The only user of the kernel."""
