"""How a file that breaks the format's rules is refused."""


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError("damaged model: " + what)
