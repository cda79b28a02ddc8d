"""The flow of a check, once, for every command: fetch, extract, verify, repair, diff, store, report."""
