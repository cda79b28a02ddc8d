"""What a request must pass: allowed addresses, robots.txt and its host's pace."""
