"""Tests of a design on the dissimilarities, which need no map."""
