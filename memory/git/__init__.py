"""A project's git repository: knowing it again, and keeping its settings right for naseem/."""
