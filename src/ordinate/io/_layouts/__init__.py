"""What a table stands for: features, a matrix, a list of pairs or strings."""
