"""SQLite and the wrapper files."""
