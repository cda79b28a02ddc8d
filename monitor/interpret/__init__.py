"""Evidence in, a ranked wrapper out. Pure: no network, database, clock or config."""
