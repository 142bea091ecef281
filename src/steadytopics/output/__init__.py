"""Results as files: their formats, and writing them without harm to what is there."""
