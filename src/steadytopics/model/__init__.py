"""`TopicModel`: text in, tables out, saved as one file."""
