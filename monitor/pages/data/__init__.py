"""JSON and feeds, read into the same tree as a web page, so that all the rest treats them as one."""
