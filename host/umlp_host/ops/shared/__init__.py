"""The base classes of the operations, and the arithmetic that several kinds share."""
