"""A small reader for each format. Most give tables; some give the one record that a file holds."""
