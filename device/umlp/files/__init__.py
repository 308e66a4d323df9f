"""Reading, checking and writing model files. docs/developers/format.md is the specification."""
