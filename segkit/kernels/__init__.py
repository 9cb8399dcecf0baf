"""Similarities between the frames of one recording. Nothing here holds the whole N x N matrix."""
