"""The lists and columns that a page offers."""
