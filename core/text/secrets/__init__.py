"""Four ways to know a secret: its shape, its place, its label, and being random. `values` grades a value."""

# Start, end and kind.
Span = tuple[int, int, str]
