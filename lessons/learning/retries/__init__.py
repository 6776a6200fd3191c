"""What a retry that worked did differently, and whether that will hold next time."""
