"""Framework 1: multi-style underwater synthesis, trained jointly with coarse-to-fine depth."""
