"""Serving a PC: the frames on the wire, and the file requests that flashing needs."""
