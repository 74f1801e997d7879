"""Pair kernels, descent, disparities, classical scaling and placement: arrays in, arrays out."""
