"""The sections of `tools/benchmark.py`. Each has `run(quick)`, which prints its figures."""
