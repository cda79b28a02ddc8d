"""From a fetched body to one tree of elements, and small questions about its elements and words."""
