"""recordmon watches search results and repairs its own wrappers."""
