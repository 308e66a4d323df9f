"""Reading, checking and writing model files. docs/format.md is the specification."""
