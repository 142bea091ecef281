"""Documents as points, and the groups that they form. Arrays only."""
