"""Shares commits and the data folder's Markdown between machines, through a git repository."""
