"""Files to documents, documents to tokens, tokens to counts over a vocabulary."""
