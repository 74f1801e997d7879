"""From dissimilarities to the targets and weights of a loss: levels, ranks and recipes."""
