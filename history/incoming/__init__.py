"""How transcripts get into History. `ingest.py` is the way in for one, and `sweep.py` for all."""
