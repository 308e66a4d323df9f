"""Writes a family as viper source. All that viper lacks or miscompiles is worked around here."""

from pathlib import Path

from ..arithmetic import Arithmetic
from ..errors import CompileError
from ..family import Entry, Family
from ..tidy import tidy
from ..translate import CALLS_PARTS, translate
from ..tree import targets, walk
from .names import shared_names, short_names
from .reshape import (
    has_far_jumps,
    hoist_constants,
    is_long,
    with_one_return,
    with_plain_breaks,
    with_short_jumps,
)
from .writer import ADDRESS_SHIFT, Writer


def viper_module(source: Path, word: int) -> str:
    """The family's steps as viper functions of a record's address. `word` is 4 or 8."""
    family = Family(source, word)
    heading = f"# Generated from kernels/source/{source.name} by umlp's compiler. Do not edit.\n"
    functions = [_function(family, each) for each in family.entries() if each.kind == "step"]
    written = 0
    while written < len(family.called_parts):  # a part may call more
        helper, name = list(family.called_parts.items())[written]
        functions.append(_function(family, Entry(name, "part", helper)))
        written += 1
    return "\n".join([heading + "import micropython\n", *functions])


def _function(family: Family, entry: Entry) -> str:
    name, word = entry.name, family.word
    (parameter,), body = translate(family, entry, frozenset({CALLS_PARTS}))
    if is_long(body):
        body = with_one_return(body)
    body = tidy(body, Arithmetic(8 * word), lambda assignment: True)
    body = [*hoist_constants(body), *body]
    names = shared_names(parameter, body)
    body = with_plain_breaks(with_short_jumps(body))
    if word == 4 and has_far_jumps(body):
        message = f"a loop in `{name}` is too long for viper on a board, which jumps at most 2 kB"
        raise CompileError(entry.helper.path, entry.helper.node.lineno, message)
    flags = {each: None for statement in walk(body) for each in targets(statement)}
    unused = (each for each in short_names() if each not in names.values())
    names |= {each: next(unused) for each in flags if each not in names}
    # Viper numbers its variables as it meets them, and the parameter is the first.
    first, *others = dict.fromkeys(names.values())
    opening = [" = ".join([*others[:2], "0"])] if others else []
    if entry.kind == "part":
        opening.append(f"{names[parameter]} = {first} << {ADDRESS_SHIFT}")
    elif names[parameter] != first:
        opening.append(f"{names[parameter]} = {first}")
    lines = [f" {line}" for line in [*opening, *Writer(names, word).block(body)]]
    return "\n".join(["@micropython.viper", f"def {name}({first}: int) -> int:", *lines, ""])
