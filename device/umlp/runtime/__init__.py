"""Makes a checked model ready to run: gives it memory, and links its programs."""
