"""Values, contracts and errors that every other package builds on."""
