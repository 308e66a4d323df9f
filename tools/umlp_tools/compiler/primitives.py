"""The built-in functions, and the intrinsics that are not simply inlined."""

from collections.abc import Container

from .builder import Builder, Several, Value, View, describe, number
from .errors import Refusal
from .family import ITEMS, Layout
from .tree import Apply, Expression, Item, Load, Perform, Store, Variable

_LOADS = {f"load_{name}": item for name, item in ITEMS.items()}
_STORES = {"store_8": Item(1), "store_16": Item(2), "store_32": Item(4)}
_OPERATIONS = {"below": "ltu", "shift_right_unsigned": "shr"} | {
    name: name for name in ("low_i16", "low_i32")
}
_NOT_CALLABLE = {"step", "method", "part", "unrolled", "range"}
_MUST_BE_CONSTANT = {"bits", "rotation"}
# What the last argument may be, when it is a constant.
_RANGES: dict[str, tuple[Container[int], str]] = {
    "shift_right_unsigned": (range(32), "0 to 31"),
    "multiply_q16": (range(-32768, 32768), "-32768 to 32767"),
    "saturate_signed": (range(1, 32), "1 to 31"),
    "saturate_unsigned": (range(1, 32), "1 to 31"),
    "uxtb16": ((0, 8), "0 or 8"),
    "sxtb16": ((0, 8), "0 or 8"),
}


class NotPrimitive(Exception):
    """The intrinsic's own body is to be inlined."""


def built_in(builder: Builder, name: str, arguments: list[Value]) -> Value:
    match name, [number(each) for each in arguments]:
        case "min" | "max", [result, *others] if others:
            for other in others:
                result = _extreme(builder, name, result, other)
            return result
        case "abs", [value] if name in builder.native or isinstance(value, int):
            return builder.apply(name, value)
        case "abs", [value]:
            builder.assign(size := Variable(), value)
            return _replaced_if(
                builder, builder.apply("lt", size, 0), size, builder.apply("sub", 0, size)
            )
        case "int", [value]:
            return value
        case "bool", [value]:
            return builder.apply("ne", value, 0)
    raise Refusal(f"`{name}` cannot be called like this")


def intrinsic(builder: Builder, name: str, arguments: dict[str, Value], given: int) -> Value:
    """`arguments` are in the order of the parameters, and `given` of them are not defaults."""
    match name, list(arguments.values()):
        case "size_of", [Layout(size=size)]:
            return size
        case "address_of", [View(_, address)]:
            return address
        case "size_of" | "address_of", [other]:
            raise Refusal(f"`{name}` cannot take {describe(other)}")
    if name in _NOT_CALLABLE:
        raise Refusal(f"`{name}` cannot be called here")
    operands = [number(each) for each in arguments.values()]
    _check_range(name, arguments)
    word = Item(builder.word)
    if item := (_LOADS | {"load_word": word}).get(name):
        return Load(item, _address(builder, item, *operands))
    if item := (_STORES | {"store_word": word}).get(name):
        address, value, index = operands
        builder.emit(Store(item, _address(builder, item, address, index), value))
        return None
    if name in _OPERATIONS:
        return builder.apply(_OPERATIONS[name], *operands)
    if name in ("call", "fence"):
        if name not in builder.native:
            raise Refusal(f"viper has no `{name}`")
        result = (Variable(),) if name == "call" else ()
        builder.emit(Perform(name, result, tuple(operands[:given])))
        return result[0] if result else None
    if name not in builder.native or all(isinstance(each, int) for each in operands):
        raise NotPrimitive
    if name == "smlald":
        total = Variable(), Variable()
        builder.emit(Perform(name, total, tuple(operands)))
        return Several(total)
    return Apply(name, tuple(operands))


def _check_range(name: str, arguments: dict[str, Value]) -> None:
    if name in _RANGES:
        allowed, words = _RANGES[name]
        parameter, value = list(arguments.items())[-1]
        if not isinstance(value, int) and parameter in _MUST_BE_CONSTANT:
            raise Refusal(f"`{parameter}` of `{name}` must be a constant")
        if isinstance(value, int) and value not in allowed:
            raise Refusal(f"`{parameter}` of `{name}` must be {words}, not {value}")


def _address(builder: Builder, item: Item, base: Expression, index: Expression) -> Expression:
    return builder.apply("add", base, builder.apply("mul", index, item.size))


def _extreme(builder: Builder, name: str, first: Expression, second: Expression) -> Expression:
    if isinstance(first, int):
        first, second = second, first
    if name in builder.native or isinstance(first, int):
        return builder.apply(name, first, second)
    builder.assign(result := Variable(), first)
    second = builder.once(second)
    smaller, larger = (second, result) if name == "min" else (result, second)
    return _replaced_if(builder, builder.apply("lt", smaller, larger), result, second)


def _replaced_if(
    builder: Builder, test: Expression, variable: Variable, value: Expression
) -> Variable:
    builder.branch(test, lambda: builder.assign(variable, value), lambda: None)
    return variable
