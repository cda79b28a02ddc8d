"""Reading a page about one item without selectors, from what it shows and what it declares."""
