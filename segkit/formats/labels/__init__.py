"""The readers and writers of label files."""
