"""From stored tables to comparisons. Plain pandas; imports no model."""
