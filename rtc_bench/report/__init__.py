"""Figures and tables. Each has a function for its numbers and one that draws them."""
