class NaseemError(Exception):
    """Something that a person should read, as one clear line."""
