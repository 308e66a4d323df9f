"""Names a viper function's variables.

Only the first two or three get registers. So variables that are never live together share a name,
and the busiest names come first.
"""

import keyword
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, product
from string import ascii_lowercase

from ..tidy import Exits, Live, inside, live_at
from ..tree import (
    Assign,
    Statement,
    Variable,
    While,
    bodies,
    expressions,
    never_ends,
    targets,
    variables,
)

_ROUNDS = 8  # a guess at how often a loop runs
_RESERVED = {"int", "ptr", *keyword.kwlist}


def shared_names(parameter: Variable, body: list[Statement]) -> dict[Variable, str]:
    return _Names(parameter, body).choose()


class _Names:
    def __init__(self, parameter: Variable, body: list[Statement]) -> None:
        self.weights: dict[Variable, float] = defaultdict(float, {parameter: 0})
        self.conflicts: dict[Variable, set[Variable]] = defaultdict(set)
        self.copies: list[tuple[float, Variable, Variable]] = []
        self._scan(body, frozenset(), {}, 1)

    def choose(self) -> dict[Variable, str]:
        """The busiest names come first."""
        groups = {variable: [variable] for variable in self.weights}
        for _, target, source in sorted(self.copies, key=lambda copy: -copy[0]):
            if groups[target] is not groups[source] and self._fit(groups[target], groups[source]):
                joined = groups[target] + groups[source]
                groups |= dict.fromkeys(joined, joined)
        distinct = [group for variable, group in groups.items() if group[0] is variable]
        shared: list[list[Variable]] = []
        for group in sorted(distinct, key=self._weight, reverse=True):
            if (home := next((each for each in shared if self._fit(each, group)), None)) is None:
                shared.append(list(group))
            else:
                home += group
        shared.sort(key=self._weight, reverse=True)
        named = zip(shared, short_names(), strict=False)
        return {each: name for group, name in named for each in group}

    def _weight(self, group: list[Variable]) -> float:
        return sum(self.weights[each] for each in group)

    def _fit(self, first: list[Variable], second: list[Variable]) -> bool:
        return all(self.conflicts[each].isdisjoint(first) for each in second)

    def _scan(self, statements: list[Statement], live: Live, exits: Exits, weight: float) -> Live:
        for statement in reversed(statements):
            is_loop = isinstance(statement, While) and not never_ends(statement.body)
            within = weight * (_ROUNDS if is_loop else 0.5 if bodies(statement) else 1)
            inner = [self._scan(*each, within) for each in inside(statement, live, exits)]
            for variable in (*targets(statement), *variables(*expressions(statement))):
                self.weights[variable] += max(weight, within)
            if isinstance(statement, Assign):
                target, value = statement.target, statement.value
                if isinstance(value, Variable):
                    self.copies.append((weight, target, value))
                for other in live:
                    if other is not target and other is not value:
                        self.conflicts[target].add(other)
                        self.conflicts[other].add(target)
            live = live_at(statement, live, exits, inner)
        return live


def short_names() -> Iterator[str]:
    words = (map("".join, product(ascii_lowercase, repeat=length)) for length in count(1))
    return (name for each in words for name in each if name not in _RESERVED)
