"""Load and faults together, then a comparison of what was acknowledged with what is stored."""
