"""A search in, pages out."""
