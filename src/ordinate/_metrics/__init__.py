"""The metrics, and the choice of one for raw data."""
