"""Local judgement of what to file and where, with no language model and no Django."""
