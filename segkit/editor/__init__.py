"""Correcting segments in a browser, with the model in the loop."""
