"""Parts that the neural networks share."""
