"""Sharing a project's memory with a team."""
