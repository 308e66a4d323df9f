"""Random programs that use the whole dialect, always end, and stay inside their data."""

import random
from dataclasses import dataclass, field, replace

from .running import DATA_BYTES

_NUMBERS = (
    *(0, 0, 1, 1, -1, 2, 3, 4, 7, 8, 16, 31, 32, 127, 128, -128, 255, 256, -256, 510, 2047, 2048),
    *(4095, 4096, 32767, -32768, 40000, 0xFFFF, 0x10000, 0xFF00FF, 0xF000F, 0x7FFFFF, 0x3FFFFFFF),
    *(0x40000000, 0x7FFFFFFF, -0x80000000, 0x80008000, 0xFFFFFFFF),
)
_LOADS = {"load_u8": 1, "load_i8": 1, "load_u16": 2, "load_i16": 2, "load_i32": 4, "load_word": 8}
_STORES = {"store_8": 1, "store_16": 2, "store_32": 4, "store_word": 8}
_FIELDS = ("flag", "span", "tiny", "base", "level")
_OPERATORS = ("+", "+", "-", "*", "&", "|", "^")
_COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# Each `{}` is any expression, `{n}` a constant shift, and `{bits}` a constant width.
_FORMS = (
    *("(-{})", "(~{})", "abs({})", "min({}, {})", "max({}, {})", "max({}, {}, {})"),
    *("({} and {})", "({} or {})", "({} and {} or {})", "(not {})", "bool({})", "({} & 255)"),
    *("({} << {n})", "({} >> {n})", "({} << ({} & 31))", "({} >> ({} & 31))"),
    *("({} + {} * {})", "({} - {} * {})", "({} + ({} << {n}))", "(({} >> {n}) & {mask})"),
    *("({} & {mask})", "(({} >> {n}) ^ {})", "({} - ({} >> {n}))", "({} + 4 * {})"),
    *("shift_right_unsigned({}, {n})", "shift_right_unsigned({}, {} & 31)"),
    *("high_u16({})", "high_i16({})", "low_i16({})", "low_i32({})", "leading_zeros({})"),
)
_INTRINSICS = (
    *("multiply_high(low_i32({}), low_i32({}))", "multiply_q16(low_i32({}), low_i16({}))"),
    "({} + multiply_high(low_i32({}), low_i32({})))",
    "(multiply_q16(low_i32({}), low_i16({})) + {})",
    *("saturate_signed(low_i32({}), {bits})", "saturate_unsigned(low_i32({}), {bits})"),
    *("saturate_signed(low_i32({}) >> {n}, 16)", "saturate_unsigned(low_i32({} << {n}), 7)"),
    *("smlad({}, {}, {})", "smlabb({}, {}, {})", "smlatb({}, {}, {})"),
    *("uxtb16({})", "uxtb16({}, 8)", "sxtb16({}, 0)", "sxtb16({}, 8)", "rev16({})"),
    *("top_halves({}, {})", "low_halves({}, {})", "ssub16({}, {})", "qadd16({}, {})"),
    "uqsub8({}, {})",
    "dot_i16(data + 4 * {n}, data + ({} & 28), low_i32({}), 1 + ({} & 3))",
)


@dataclass(frozen=True)
class _Place:
    """What a statement may use."""

    variables: list = field(default_factory=list)
    counters: tuple = ()
    """Variables that it may read but not set."""
    gives: str = "number"
    in_loop: bool = False
    depth: int = 0


def program(seed, size, machine):
    """A step named after the seed, and its helpers. With `machine`, it may use `call`."""
    return _Writer(seed, machine).program(size)


class _Writer:
    def __init__(self, seed, machine):
        self.rng, self.name, self.machine = random.Random(seed), f"p{seed}", machine
        self.helpers = {"number": [], "truth": [], "pair": [], "nothing": []}
        self.calls_left = 0
        self.count = 0

    def program(self, size):
        rng, name = self.rng, self.name
        self.constant = f"{name.upper()}_K"
        lines = [f"{self.constant} = ({self.number()} >> 2) + size_of(Inner) * WORD"]
        lines += [
            f"def {name}_twice(f, data: int, view: Inner, x: int):",
            "    return f(data, view, f(data, view, x, 1), x)",
        ]
        for index in range(rng.randint(0, 3)):
            gives = rng.choice([*self.helpers, "number"])
            place, self.calls_left = _Place(["a", "b"], gives=gives, depth=1), 1
            lines.append(f"def {name}_{index}(data: int, view: Inner, a: int, b: int = 3):")
            lines += _indented([*self.block(place, rng.randint(0, 2)), self.returning(place)])
            self.helpers[gives].append(f"{name}_{index}")
        # Many live variables make the allocator evict some.
        names = [f"v{index}" for index in range(rng.choice((1, 2, 3, 4, 6, 9, min(size * 3, 80))))]
        body = [
            "data = arguments.data",
            "arguments.outer = arguments",
            f"arguments.inner = Inner(data + {8 * rng.randrange(8)})",
            "view = arguments.outer.inner",
            *(f"{each} = load_i32(data, {rng.randrange(64)})" for each in names),
        ]
        self.calls_left = size // 2
        body += self.block(_Place(list(names)), rng.randint(size // 2, size))
        body += [f"store_32(data, {each}, {index})" for index, each in enumerate(names[1:])]
        head = ["@step", f"def {name}(arguments: Arguments) -> int:"]
        return "\n".join([*lines, *head, *_indented([*body, "return v0"]), ""])

    def fresh(self):
        self.count += 1
        return f"t{self.count}"

    def number(self):
        rng = self.rng
        spread = rng.getrandbits(rng.choice((4, 8, 12, 16, 31))) * rng.choice((1, -1))
        return f"({rng.choice((rng.choice(_NUMBERS), spread, rng.randrange(256) << 20))})"

    def expression(self, place, depth=2):
        rng = self.rng

        def inner():
            return self.expression(place, depth - 1)

        kind = rng.random() if depth > 0 else rng.random() * 0.3
        if kind < 0.22:
            return rng.choice([*place.variables, *place.counters])
        if kind < 0.28:
            return self.number()
        if kind < 0.3:
            return rng.choice((self.constant, f"view.{rng.choice(_FIELDS)}"))
        if kind < 0.5:
            return f"({inner()} {rng.choice(_OPERATORS)} {inner()})"
        if kind < 0.76:
            form = rng.choice(_FORMS if kind < 0.68 else _INTRINSICS)
            mask = rng.choice(((1 << rng.randint(1, 31)) - 1, 0xFF00FF, 0xFFFF))
            constants = {"n": rng.randrange(32), "bits": rng.randint(1, 31), "mask": mask}
            return form.format(*(inner() for _ in range(form.count("{}"))), **constants)
        if kind < 0.84:
            name = rng.choice(list(_LOADS))
            return "{}({}, {})".format(name, *self.location(place, _LOADS[name], depth))
        if kind < 0.88:
            return f"({inner()} if {self.condition(place, depth - 1)} else {inner()})"
        if kind < 0.9:
            return f"({inner()} {rng.choice(_COMPARISONS)} {inner()})"
        if kind < 0.92 and self.helpers["number"] and self.calls_left > 1:
            self.calls_left -= 2
            return f"{self.name}_twice({rng.choice(self.helpers['number'])}, data, view, {inner()})"
        return self.call("number", place, depth) or inner()

    def call(self, gives, place, depth):
        if not self.helpers[gives] or self.calls_left < 1:
            return None
        self.calls_left -= 1
        first, second = (self.expression(place, depth - 1) for _ in range(2))
        rest = self.rng.choice((first, f"{first}, {second}", f"{second}, {first}"))
        return f"{self.rng.choice(self.helpers[gives])}(data, view, {rest})"

    def location(self, place, size, depth):
        """An address and an index."""
        rng = self.rng
        far = rng.randrange(rng.choice((8, 40, 300, DATA_BYTES // 8 - 40)))
        index = f"({self.expression(place, depth - 1)} & 15)"
        return rng.choice(
            [
                ("data", far),
                ("data", rng.randrange(DATA_BYTES // size)),
                (f"data + {size * far}", index),
                ("data", index),
                ("data", f"{index} + {far}"),
                (f"data + {size} * {index}", far),
                (f"(data + {8 * far}) | (data & 0)", -rng.randint(0, far)),
                ("address_of(view)", rng.randrange(4)),
            ]
        )

    def condition(self, place, depth=1):
        rng = self.rng
        a, b = self.expression(place, depth), self.expression(place, depth - 1)
        kind = rng.random()
        if kind < 0.25 and depth > 0:
            first, second = (self.condition(place, rng.randint(0, depth)) for _ in range(2))
            return f"({first} {rng.choice(('and', 'or'))} {second})"
        if kind < 0.35:
            return f"(not {self.condition(place, 0)})"
        if kind < 0.45:
            return self.call("truth", place, depth) or f"{a} & {1 << rng.randrange(4)}"
        if kind < 0.55:
            return rng.choice((a, f"below({a}, {b})", f"below({b}, {self.number()})"))
        if kind < 0.63:
            last = self.expression(place, 0)
            return f"{last} {rng.choice(_COMPARISONS)} {a} {rng.choice(_COMPARISONS)} {b}"
        return f"{a} {rng.choice(_COMPARISONS)} {rng.choice((b, b, 0, self.number()))}"

    def returning(self, place):
        match place.gives:
            case "number":
                return f"return {self.expression(place)}"
            case "truth":
                test = f"not {self.condition(place)}"
                return f"return {self.rng.choice(('True', 'False', test, test))}"
            case "pair":
                return f"return {self.expression(place)}, {self.expression(place, 1)}"
        return "return"

    def block(self, place, length):
        return [line for _ in range(length) for line in self.statement(place)]

    def nested(self, place, **changes):
        inner = replace(place, variables=list(place.variables), depth=place.depth + 1, **changes)
        return _indented(self.block(inner, self.rng.randint(1, 2)))

    def statement(self, place):
        kind = self.rng.random()
        if place.depth and kind < 0.17:
            ways = [self.returning(place), *(["break", "continue"] * 2 if place.in_loop else [])]
            return [f"if {self.condition(place)}:", f"    {self.rng.choice(ways)}"]
        if kind < 0.62 or place.depth >= 3:
            return [self.simple_statement(place)]
        if kind < 0.78:
            lines = [f"if {self.condition(place)}:", *self.nested(place)]
            if self.rng.random() < 0.25:
                lines += [f"elif {self.condition(place)}:", *self.nested(place)]
            return lines + (["else:", *self.nested(place)] if self.rng.random() < 0.5 else [])
        return self.loop(place)

    def simple_statement(self, place):
        rng = self.rng
        a, b = rng.choice(place.variables), rng.choice(place.variables)
        value, kind = self.expression(place), rng.random()
        if kind < 0.2:
            return f"{a} = {value}"
        if kind < 0.45:
            return f"{a} {rng.choice(_OPERATORS)}= {value}"
        if kind < 0.52:
            place.variables.append(name := self.fresh())
            return rng.choice((f"{name} = {value}", f"{name} = {a} = {value}", f"{name} = {a}"))
        if kind < 0.66:
            name = rng.choice(list(_STORES))
            address, index = self.location(place, _STORES[name], 1)
            return f"{name}({address}, {value}, {index})"
        if kind < 0.74:
            return f"view.{rng.choice(_FIELDS)} {rng.choice(('=', '+=', '^='))} {value}"
        if kind < 0.8:
            return rng.choice((f"{a}, {b} = {b}, {value}", f"{a}, view.base = view.base, {value}"))
        if kind < 0.83:
            return f"{a}, {b} = smlald({a}, {b}, {value}, {self.expression(place, 0)})"
        if kind < 0.87 and self.machine and place.gives == "number" and "v0" in place.variables:
            return rng.choice(("fence()", f"{a} += call(arguments.callee, {value}, {b}, {a})"))
        if pair := self.call("pair", place, 2):
            return f"{a}, {b} = {pair}"
        return self.call("nothing", place, 2) or f"{a} {rng.choice(('<<', '>>'))}= {value} & 31"

    def loop(self, place):
        rng, name = self.rng, self.fresh()
        small, other = (f"({self.expression(place, 1)} & 7) - 2" for _ in range(2))
        kind = rng.random()
        if kind < 0.25:
            body = self.nested(place, in_loop=True, counters=(*place.counters, name))
            head = [f"while {name} < 4 and {self.condition(place)}:"]
            if rng.random() < 0.3:
                head = ["while True:", f"    if {name} > 3:", "        break"]
            return [f"{name} = 0", *head, f"    {name} += 1", *body]
        if kind < 0.45:
            return self.walk(place, name)
        stride = rng.choice((1, 2, 3, -1, -2))
        values = rng.choice(
            [
                *(f"range({small})", f"range({rng.randrange(5)})", f"range({other}, {small})"),
                *(f"range({other}, {small}, {stride})", f"range({other}, {small}, {stride})"),
                *(f"unrolled({rng.randrange(3)})", "unrolled((4, 1))"),
            ]
        )
        if rng.random() < 0.3:
            name = rng.choice(place.variables)  # set in the loop, and read after it
        inner = replace(place, variables=[*place.variables, name])
        return [f"for {name} in {values}:", *self.nested(inner, in_loop=True)]

    def walk(self, place, name):
        """A loop over addresses."""
        rng, total = self.rng, self.rng.choice(place.variables)
        access, size = rng.choice([*_LOADS.items(), *_STORES.items()])
        stride = size * rng.choice((1, 1, 1, -1, 3, 70))
        use = f"{total} += {access}({name})" if access in _LOADS else f"{access}({name}, {total})"
        start = "data + 64"
        stop = f"{start} + {stride} * ({self.expression(place, 0)} & 3)"
        if rng.random() < 0.5:
            head = f"for {name} in range({start}, {stop}, {stride}):"
            return [head, *self.nested(place, in_loop=True), f"    {use}"]
        lines = [f"{name}, {name}_end = {start}, {stop}", f"while {name} != {name}_end:"]
        return [*lines, f"    {use}", f"    {name} += {stride}", *self.nested(place, in_loop=True)]


def _indented(lines):
    return [f"    {line}" for line in lines]
