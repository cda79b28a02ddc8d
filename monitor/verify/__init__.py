"""What a run's pages mean. Values in, values out."""
