"""What compiled code is made of: vector types, elementary functions, distances and sums."""
