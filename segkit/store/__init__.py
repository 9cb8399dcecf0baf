"""The SQLite file that keeps runs, their segments and their scores."""
