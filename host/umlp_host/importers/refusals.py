"""Makes the errors in which every reader says what it cannot import."""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

from ..errors import UmlpError

_MOST_NAMES = 3
_ADVICE = "docs/importing.md says what a model may hold."


class Unsupported(UmlpError):
    """Each of `obstacles` is a phrase that follows "cannot import"."""

    def __init__(self, *obstacles: str) -> None:
        self.obstacles, listed = obstacles, "".join(f"\n  - {each}" for each in obstacles)
        many = f"this model, which has {len(obstacles)} obstacles:{listed}\n"
        super().__init__(f"cannot import {many if obstacles[1:] else obstacles[0] + '. '}{_ADVICE}")


def unsupported(*what: str) -> UmlpError:
    return Unsupported(*what)


def refuse_unknown(found: Iterable[str], known: Iterable[str]) -> None:
    accepted = set(known)
    if unknown := [name for name in dict.fromkeys(found) if name not in accepted]:
        raise unsupported(*unknown)


@dataclass
class Obstacles:
    """A reader goes on past each obstacle, so that nobody has to remove them one by one."""

    found: dict[tuple[str, str], list[str]] = field(default_factory=dict)
    """This has the layers' names, by their kind and what is wrong."""

    def add(self, what: str) -> None:
        self.found[what, ""] = []

    @contextmanager
    def at(self, kind: str, name: str) -> Iterator[None]:
        """Note why a layer cannot be read, if it cannot, and leave the block."""
        try:
            yield
        except Unsupported as error:
            for what in error.obstacles:
                for start in (f"{kind} {name!r}", kind):
                    if (what + " ").startswith((f"{start} ", f"{start},")):
                        self._note(kind, name, what.removeprefix(start))
                        break
                else:
                    self._note(kind, name, f": {what}")
        except UmlpError:
            raise
        except Exception as error:  # the formats' libraries raise many kinds, and document none
            if not self.found:  # after an obstacle, its lost result is the likely cause
                self._note(kind, name, f" in the form that it has here: {error}")

    def check(self) -> None:
        if self.found:
            raise unsupported(
                *(kind + _named(names) + why for (kind, why), names in self.found.items())
            )

    def _note(self, kind: str, name: str, why: str) -> None:
        self.found.setdefault((kind, why), []).append(name)


def _named(names: list[str]) -> str:
    shown = [repr(name) for name in names if name][:_MOST_NAMES]
    if not shown:
        return f" ({len(names)} times)" if names[1:] else ""
    more = len(names) - len(shown)
    return f" {', '.join(shown)}" + (f" and {more} more" if more else "")


def opening(kind: str) -> AbstractContextManager[None]:
    """Only a file that its own format's library cannot open is called damaged."""
    return _failing_as(f"damaged, or not {kind} model")


def following(part: str) -> AbstractContextManager[None]:
    """Name the part of a file that has a form which its reader does not know."""
    return _failing_as(f"cannot import {part} in the form that it has here")


@contextmanager
def _failing_as(message: str) -> Iterator[None]:
    try:
        yield
    except UmlpError:
        raise
    except Exception as error:  # the formats' libraries raise many kinds, and document none
        raise UmlpError(f"{message}: {error}") from error
