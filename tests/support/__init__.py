"""The one set of generators, loaders and plain answers that the tests share."""
