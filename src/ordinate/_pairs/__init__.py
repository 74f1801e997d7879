"""Checked dissimilarities: of all pairs, of listed pairs, or of a sample."""
