"""Methods turn features into embeddings."""
