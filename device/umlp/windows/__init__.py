"""What sets up a Window. It is borrowed, and leaves the heap once the window is made."""
