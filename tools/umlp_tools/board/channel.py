"""Requests and replies over a port that may lose or change bytes."""

import ast
import logging
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Any

from umlp.remote import frames

from .console import ENDED, PATIENCE_SECONDS, Console, last_words
from .errors import BoardError, LinkError

WINDOW = 3 * frames.PIECE  # with a sync behind it, this fits a 255-byte receive buffer
SILENCE_SECONDS = 0.5
_LONGEST_SILENCE_SECONDS = 4.0
_NOTICE_SECONDS = 8.0
_UNANSWERED = 2  # the board keeps its last two replies
_ATTEMPTS = 12
_KINDS = {name: kind for kind, name in frames.REQUESTS.items()}

log = logging.getLogger("umlp")


class Channel:
    def __init__(self, console: Console) -> None:
        self._console = console
        self._next: int | None = None  # the next request's number, while known
        self._heard = b""  # not yet taken as lines
        self._output = b""  # the latest, for a traceback
        self._replies: dict[int, tuple[int, bytes]] = {}  # by number: the kind and the payload
        # Pieces of requests, each with its request's number.
        self._unsent: deque[tuple[int, bytes]] = deque()
        self._uncredited: deque[tuple[int, bytes]] = deque()

    def ask(self, name: str, payload: bytes = b"", seconds: float = 0) -> Any:
        """The Python value that the board gives in answer."""
        (reply,) = self.exchange([(name, payload)], seconds)
        return ast.literal_eval(f"({reply.decode(errors='replace')})")

    def exchange(
        self, requests: Iterable[tuple[str, bytes]], seconds: float = 0
    ) -> Iterator[bytes]:
        """Each request's reply. `seconds` is the most that a slow board may work on one."""
        patience = PATIENCE_SECONDS + _UNANSWERED * seconds
        number = self._synchronize(patience) if self._next is None else self._next
        self._next = None
        pending: deque[tuple[int, bytes]] = deque()
        try:
            for name, payload in requests:
                self._replies.pop(number, None)  # an earlier request's, as numbers are reused
                pending.append((number, frames.encode(_KINDS[name], number, payload)))
                self._queue(*pending[-1])
                number = number + 1 & 255
                if len(pending) == _UNANSWERED:
                    yield self._first_reply(pending, patience)
            while pending:
                yield self._first_reply(pending, patience)
        except (BoardError, KeyboardInterrupt):
            self._console.write(b"\n")  # a board left within a frame takes the host for dead
            raise
        self._next = number

    def _first_reply(self, pending: deque[tuple[int, bytes]], patience: float) -> bytes:
        """Silence alone is no fault: a request is sent again only if the board has passed it."""
        due, _ = pending[0]
        for attempt in range(_ATTEMPTS):
            if due not in self._replies:
                # On a link with long delays, a sync too soon would cut every try short.
                silence = min(SILENCE_SECONDS * 1.5**attempt, _LONGEST_SILENCE_SECONDS)
                self._receive(time.monotonic() + patience, silence)
            if due not in self._replies:
                self._synchronize(patience)
                for number, line in pending:
                    if number not in self._replies:
                        self._queue(number, line)
            if due in self._replies:
                kind, payload = self._replies.pop(due)
                if kind == frames.FAILED:
                    raise BoardError(payload.decode(errors="replace"))
                pending.popleft()
                while self._uncredited and self._uncredited[0][0] == due:
                    self._uncredited.popleft()  # its credit was lost
                return payload
        raise LinkError(
            f"the link to {self._console.device} keeps damaging data: try another cable or socket"
        )

    def _synchronize(self, patience: float) -> int:
        """Wait until the board has read all that was sent. Gives the number that it expects."""
        self._unsent.clear()
        self._uncredited.clear()
        start, pause, has_told = time.monotonic(), SILENCE_SECONDS, False
        deadline = start + patience
        while (now := time.monotonic()) < deadline:
            if now > start + _NOTICE_SECONDS and not has_told:
                log.warning("Waiting for %s, which is busy or stuck.", self._console.device)
                has_told = True
            token = os.urandom(3)
            self._console.write(b"\n" + frames.encode(frames.SYNC, 0, token))
            until = min(now + pause, deadline)
            while time.monotonic() < until:
                kind, number, payload = self._receive(until, SILENCE_SECONDS)
                if (kind, payload) == (frames.SYNC, token):
                    return number
            pause *= 1.5
        raise LinkError(f"{self._console.device} stopped answering: reset the board and try again")

    def _queue(self, number: int, line: bytes) -> None:
        starts = range(0, len(line), frames.PIECE)
        self._unsent.extend((number, line[at : at + frames.PIECE]) for at in starts)

    def _send(self) -> None:
        room = WINDOW - sum(len(piece) for _, piece in self._uncredited)
        data = b""
        while self._unsent and len(data) + len(self._unsent[0][1]) <= room:
            self._uncredited.append(self._unsent.popleft())
            data += self._uncredited[-1][1]
        if data:
            self._console.write(data)

    def _receive(self, until: float, silence: float) -> tuple[int, int, bytes]:
        """Keep sending until a line arrives. Its number is -1 if it is damaged or never comes.

        A reply is also kept, since a slow board's comes while the host waits for a sync.
        """
        deadline = time.monotonic() + silence
        while b"\n" not in self._heard:
            self._send()
            data = self._console.read()
            for _ in range(min(data.count(frames.CREDIT), len(self._uncredited))):
                self._uncredited.popleft()
            self._heard += data.replace(frames.CREDIT, b"")
            self._output = self._output[-256:] + data
            if b"\n" + ENDED in self._output:
                cause = last_words(self._output)
                raise LinkError(f"the board's server stopped ({cause}): try again")
            if data:
                deadline = time.monotonic() + silence
            if time.monotonic() > min(deadline, until):
                return 0, -1, b""
        line, self._heard = self._heard.split(b"\n", 1)
        kind, number, payload = frames.parse(frames.unescape(line))
        if kind in (frames.DONE, frames.FAILED):
            self._replies[number] = kind, bytes(payload)
        return kind, number, bytes(payload)
