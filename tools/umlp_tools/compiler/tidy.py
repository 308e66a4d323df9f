"""Simplifies a tree: fewer exits, no dead assignments, and fewer temporaries."""

from collections.abc import Callable, Iterator
from functools import partial

from .arithmetic import Arithmetic, negate
from .tree import (
    Assign,
    Block,
    Exit,
    If,
    Label,
    Perform,
    Return,
    Statement,
    Store,
    Variable,
    While,
    bodies,
    exits_to,
    expressions,
    never_ends,
    reads_memory,
    rewrite,
    targets,
    variables,
)

Live = frozenset[Variable]
"""The variables whose values may still be read."""
Exits = dict[Label, Live]


def tidy(
    body: list[Statement], arithmetic: Arithmetic, may_merge: Callable[[Assign], bool]
) -> list[Statement]:
    """Simplify a body. `may_merge` says whether a value read once may move into its reader."""
    return _Merger(arithmetic, may_merge).run(without_exits(body), frozenset(), {})[0]


def inside(
    statement: Statement, after: Live, exits: Exits
) -> Iterator[tuple[list[Statement], Live, Exits]]:
    """Yield each body of the statement, with what is live at its end and at its exits."""
    if isinstance(statement, While | Block):
        exits = exits | {statement.label: after}
    if isinstance(statement, While):
        after = frozenset() if isinstance(statement.test, int) else after
        next_round = _live_before(statement.body, frozenset(), exits)
        after = after.union(variables(statement.test), next_round)
    for body in bodies(statement):
        yield body, after, exits


def live_at(statement: Statement, after: Live, exits: Exits, inner: list[Live]) -> Live:
    """Return what is live before a statement, given what is live before each of its bodies."""
    if isinstance(statement, Exit):
        return exits[statement.label]
    is_skippable = isinstance(statement, While) and not statement.is_entered
    if isinstance(statement, Return) or (inner and not is_skippable):
        after = frozenset()
    return after.difference(targets(statement)).union(variables(*expressions(statement)), *inner)


def _live_before(statements: list[Statement], after: Live, exits: Exits) -> Live:
    # Going round an inner loop again adds nothing to what is live at its start.
    for statement in reversed(statements):
        within, end = exits, after
        if isinstance(statement, While | Block):
            within = exits | {statement.label: after}
        if isinstance(statement, While) and isinstance(statement.test, int):
            end = frozenset()
        inner = [_live_before(body, end, within) for body in bodies(statement)]
        after = live_at(statement, after, exits, inner)
    return after


def without_exits(statements: list[Statement]) -> list[Statement]:
    """Where an `if` can do the work of an exit from a block, use that."""
    result: list[Statement] = []
    for statement in statements:
        for body in bodies(statement):
            body[:] = without_exits(body)
        if isinstance(statement, Block):
            statement.body = _falling_through(statement.body, statement.label)
            if not exits_to(statement.label, statement.body):
                result += statement.body
                continue
        result.append(statement)
    return result


def _falling_through(statements: list[Statement], label: Label) -> list[Statement]:
    """Turn `if a: exit` and what follows into `if not a: ...`. The statements end at `label`."""
    for index, statement in enumerate(statements):
        before, rest = statements[:index], statements[index + 1 :]
        if isinstance(statement, Exit) and statement.label is label:
            return before
        if isinstance(statement, If) and exits_to(label, [statement]):
            yes, no = statement.yes, statement.no
            if never_ends(yes):
                no = no + rest
            elif never_ends(no) or not rest:
                yes = yes + rest
            else:
                continue
            arms = (_falling_through(arm, label) for arm in (yes, no))
            return [*before, If(statement.test, *arms)]
    return statements


class _Merger:
    def __init__(self, arithmetic: Arithmetic, may_merge: Callable[[Assign], bool]) -> None:
        self.arithmetic, self.may_merge = arithmetic, may_merge

    def run(
        self, statements: list[Statement], live: Live, exits: Exits
    ) -> tuple[list[Statement], Live]:
        """Return the statements that remain, and what is live before them."""
        kept: list[Statement] = []  # last first
        needed: list[Live] = []  # what is live once each has read its own expressions
        for statement in reversed(statements):
            if isinstance(statement, Assign):
                if statement.target not in live or statement.value is statement.target:
                    continue
                if self.may_merge(statement) and self._merge(statement, kept, needed):
                    live = live_at(statement, live, exits, [])
                    continue
            inner = []
            for body, end, within in inside(statement, live, exits):
                body[:], start = self.run(body, end, within)
                inner.append(start)
            if isinstance(statement, If) and not statement.yes:
                if not statement.no:
                    continue
                statement = If(negate(statement.test), statement.no, [])
            kept.append(statement)
            needed.append(frozenset().union(*inner) if inner else live - set(targets(statement)))
            live = live_at(statement, live, exits, inner)
        return kept[::-1], live

    def _merge(self, assignment: Assign, kept: list[Statement], needed: list[Live]) -> bool:
        """Put the value where it is read, if that is one place and it is the same there."""
        target, value = assignment.target, assignment.value
        inputs, loads = set(variables(value)), reads_memory(value)
        for index in reversed(range(len(kept))):
            reader = kept[index]
            if isinstance(reader, While | Block | Exit):
                return False
            if reads := variables(*expressions(reader)).count(target):
                if reads > 1 or target in needed[index]:
                    return False
                rewrite(reader, partial(self.arithmetic.substitute, values={target: value}))
                needed[index + 1 :] = [each | inputs for each in needed[index + 1 :]]
                return True
            may_store = isinstance(reader, Store | Perform)
            if isinstance(reader, If) or (loads and may_store) or inputs & set(targets(reader)):
                return False
        return False
