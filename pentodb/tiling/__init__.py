"""All of the one-player puzzle: drawings, kernels and counting."""
