"""What a model shows: keywords, quality, vectors, clusters, trends and changes."""
