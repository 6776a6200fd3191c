"""Wires Naseem into the agents on this machine, and takes it out again."""
