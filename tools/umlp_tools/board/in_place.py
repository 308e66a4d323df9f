"""Replaces the library and a model on a board that cannot hold the old and the new together."""

import logging
from contextlib import suppress

from .errors import BoardError
from .install import Installation
from .replacing import keep_copy

log = logging.getLogger("umlp")


class InPlace(Installation):
    """The old library goes first, since the next flash can always send another. Then the model is
    replaced, and then the library arrives.
    """

    has_room_for_both_models = True
    """Once the old library has gone. If not, the old model goes first, after a copy is kept."""
    _earlier: bytes | None = None
    _replaces_model = False

    def stage(self) -> None:
        files, path = self._files, self._model_path
        log.warning(
            "The board has no room for the old and new files side by side, so the old ones go "
            "first. If this is interrupted, run the command again: until then main.py may fail."
        )
        if self._model and files.listing(path, len(self._model)):
            self._earlier = files.fetch(path)
        if self.changes_library and self._old_path:
            files.move(self._old_path, self._old)  # so that no half of it can be imported
            self._old_path = None
            self.tidy()
        if self._earlier and not self.has_room_for_both_models:
            keep_copy(path, self._earlier, "There is no room to keep")
            files.remove(path)
        if self._model:
            self._put_model(self._model)
            self._model, self._replaces_model = None, True
        super().stage()

    def undo(self) -> str:
        """The old library is gone, but the new one reads every earlier model."""
        if self._replaces_model:
            if self._earlier:
                keep_copy(self._model_path, self._earlier, "The flash failed after replacing")
            self._files.remove(self._model_path)
        if self._earlier:
            with suppress(BoardError):  # the new library has taken its room
                self._put_model(self._earlier)
                return "The earlier model was put back."
        return "The board has this version's library, and no new model."

    def _put_model(self, content: bytes) -> None:
        self._copy(self._part, {self._part: content})
        self._swap_model()
        self.tidy()
