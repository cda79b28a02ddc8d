"""Fetching in Chromium."""
