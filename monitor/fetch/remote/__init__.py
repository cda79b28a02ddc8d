"""Fetching on other machines, through Dramatiq and Redis."""
