"""From a turn to a lesson. `mistakes.py` finds it, and `filing.py` decides what becomes of it."""
