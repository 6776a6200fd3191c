"""Search of History: words through FTS5 and BM25, blended with meaning when the model is there."""
