"""Temperature scaling, isotonic regression, metrics and stopping criteria."""
