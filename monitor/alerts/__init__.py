"""Telling people: incidents, conditions, messages and their delivery."""
