"""What a model is made of. Every other folder builds on these definitions."""
