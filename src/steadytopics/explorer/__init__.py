"""The web pages: a thin layer over `TopicModel`."""
