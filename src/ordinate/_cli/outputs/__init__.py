"""The files that commands write, and the checks that come before writing them."""
