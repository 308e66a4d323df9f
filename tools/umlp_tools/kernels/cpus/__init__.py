"""One back end for each instruction set."""
