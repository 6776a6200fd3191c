"""Tidy-up: finds moves, merges and removals, and offers them in the Inbox. It changes nothing itself."""
