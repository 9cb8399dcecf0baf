"""The readers of tables, arrays and tracked poses."""
