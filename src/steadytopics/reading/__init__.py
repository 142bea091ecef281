"""Files and data frames to documents."""
