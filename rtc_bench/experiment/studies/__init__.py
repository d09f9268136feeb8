"""What the recorder works out beyond the paper, while a default configuration trains."""
