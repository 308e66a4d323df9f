"""The `umlp` command: finds its subcommands, and turns a user's mistake into a short message."""

import errno
import importlib
import io
import sys
from typing import Any

import click

from umlp_host.errors import UmlpError

# The module of each, which is imported on use, so that no command waits for another's libraries.
COMMANDS = {
    "train": "train",
    "import": "import_model",
    "export": "export",
    "info": "info",
    "eval": "evaluate",
    "predict": "predict",
    "flash": "board",
    "learn": "learn",
    "record": "record",
    "bench": "board",
    "boards": "board",
}
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"umlp_tools.commands.{COMMANDS[cmd_name]}")
        commands = (each for each in vars(module).values() if isinstance(each, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):
            # Redirected on Windows it has a code page, which may lack a name's script.
            sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except UmlpError as error:
            raise click.ClickException(str(error)) from error
        except MemoryError as error:
            raise click.ClickException(
                f"out of memory ({str(error) or 'no detail'}): use fewer rows, columns or classes"
            ) from error
        except OSError as error:
            if error.filename is None and error.errno not in _NO_ROOM:
                raise
            place = error.filename or "cannot write the output"
            raise click.ClickException(f"{place}: {error.strerror}") from error


@click.group(cls=Commands)
@click.version_option(package_name="umlp")
def main() -> None:
    """Train small neural networks and run them on MicroPython boards."""
