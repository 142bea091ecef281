"""Documents to words, and words to counts over a vocabulary."""
