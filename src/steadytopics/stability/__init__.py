"""Labels, alignment, stability measures, constraints, update methods and new topics."""
