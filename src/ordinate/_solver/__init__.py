"""A loss over pairs as a problem, and its descent. Also eigenvectors. Arrays in, arrays out."""
