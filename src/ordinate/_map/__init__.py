"""A fitted map as a value, and what every estimator offers once it has one."""
