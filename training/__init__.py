"""Offline training. The subpackage `data` needs no torch, so the demo can use its renderer."""
