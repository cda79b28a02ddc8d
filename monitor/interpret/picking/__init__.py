"""From what a person points at on a page to a layout."""
