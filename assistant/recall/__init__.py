"""Bringing back what earlier conversations settled, at the moment when it is needed."""
