"""Distances between distributions, for the triplet loss. They use tensor methods only, so torch loads on use."""
