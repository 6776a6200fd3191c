"""Text, with no Django: words, sentences, shell lines and masking."""
