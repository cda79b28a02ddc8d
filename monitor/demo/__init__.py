"""A local shop, and the story that `recordmon demo` tells with it."""
