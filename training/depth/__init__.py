"""Depth generators, their losses and the jobs that train them."""
