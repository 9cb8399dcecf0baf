"""Matching clusters to classes, the scores, and the named protocols that combine them."""
