"""Datasets: where they come from, how they are coded and how they are split."""
