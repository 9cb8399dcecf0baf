"""Clusterers turn embeddings into labels, for one recording or a whole activity."""
