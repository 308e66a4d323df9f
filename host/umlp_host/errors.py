"""The error that a user can put right."""


class UmlpError(ValueError):
    """Its message names the cause and the fix; the command line prints it with no traceback."""
