"""The `umlp` command, and the connection to a board."""
