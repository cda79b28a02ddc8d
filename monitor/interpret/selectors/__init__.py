"""Writing selectors as a person would."""
