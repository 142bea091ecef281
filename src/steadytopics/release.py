"""Which release this is. A test keeps it the same as the package's version."""

RELEASE = "0.2.0"
