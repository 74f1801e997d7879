"""What a map shows: its groups, checked against the dissimilarities, and their names."""
