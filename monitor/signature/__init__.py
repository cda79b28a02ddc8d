"""What is remembered of healthy pages, and the ways of comparing a page with it."""
