"""From cells to a table with a header, and what each of its columns holds."""
