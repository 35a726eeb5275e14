"""Runs the layers of T5 and BART with no padding, and searches with them faster than `generate`."""
