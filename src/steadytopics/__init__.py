"""Topic models that hold still while the collection grows."""
