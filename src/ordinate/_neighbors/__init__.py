"""Indexes that find near objects under any metric."""
