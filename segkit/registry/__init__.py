"""Plugin hooks, discovery, and building components from names and options."""
