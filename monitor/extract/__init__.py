"""Pages in, verified records out. Pure: no network, database, clock or config."""
