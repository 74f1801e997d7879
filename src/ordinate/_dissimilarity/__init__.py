"""From users' objects to checked dissimilarities: metrics, matrices, twins and graphs."""
