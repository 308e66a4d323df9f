"""The kernels, as the compiler reads them. Boards get only what it makes of these files."""
