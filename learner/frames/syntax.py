"""Frames as text. The notation borrows Python's call syntax so that `ast` can parse it; nothing is ever run."""

import ast
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import fields
from typing import Any, NoReturn, TypeVar

from learner.core.errors import UserError
from learner.core.numbers import Number, Value
from learner.frames.language import Frame, Item, Operation, Pattern, Subframe, ValueFunction, positions_used
from learner.frames.patterns import FUNCTIONS, IN_DB, STYLES

T = TypeVar("T")
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
_LINE_WIDTH = 110


def parse_frames(text: str, file: str, known_fields: Collection[str], lists: Collection[str]) -> list[Frame]:
    """The frames in `text`. Raises UserError with file, line and column at the first mistake."""
    try:
        statements = ast.parse(text).body
    except SyntaxError as error:
        raise UserError(f"{file}:{error.lineno or 1}:{error.offset or 1}: {error.msg}") from None
    except (ValueError, RecursionError, MemoryError):
        raise UserError(f"{file}:1:1: not a frame file") from None
    parser = _Parser(file, known_fields, lists)
    return [parser.frame(node.value if isinstance(node, ast.Expr) else node) for node in statements]


class _Parser:
    def __init__(self, file: str, known_fields: Collection[str], lists: Collection[str]) -> None:
        self.file, self.known_fields, self.lists = file, known_fields, lists
        self.frames_of: Counter[str] = Counter()

    def fail(self, node: ast.AST, message: str) -> NoReturn:
        raise UserError(f"{self.file}:{getattr(node, 'lineno', 1)}:{getattr(node, 'col_offset', 0) + 1}: {message}")

    def frame(self, node: ast.AST) -> Frame:
        readers: dict[str, Callable[[ast.AST], Any]] = {
            "field": lambda n: self.one_of(n, self.known_fields, "field"),
            "name": self.text,
            "value": self.value_function,
            "certainty": self.certainty,
            "subframes": self.list_of(self.subframe),
        }
        slots = self.slots(node, "frame", readers, required=("field", "subframes"))
        self.frames_of[slots["field"]] += 1
        frame = Frame(**{"name": f"own-{slots['field']}-{self.frames_of[slots['field']]}", **slots})
        if all(subframe.optional for subframe in frame.subframes):
            self.fail(node, "a frame needs a subframe that is not optional")
        if beyond := positions_used(frame.value) - set(range(1, len(frame.subframes) + 1)):
            self.fail(node, f"v({min(beyond)}) names no subframe: this frame has {len(frame.subframes)}")
        return frame

    def subframe(self, node: ast.AST) -> Subframe:
        readers: dict[str, Callable[[ast.AST], Any]] = {
            "style": lambda n: self.one_of(n, STYLES, "style"),
            "value": self.constant,
            "instances": self.list_of(self.text),
            "exceptions": self.list_of(self.text),
            "patterns": self.list_of(self.pattern),
            **dict.fromkeys(("min_length", "max_length", "min", "max"), self.number),
        }
        slots = self.slots(node, "subframe", readers, required=("style",))
        if not any(slots.get("instances", ())) and not slots.get("patterns"):
            self.fail(node, "a subframe needs instances or patterns")
        for low, high in (("min", "max"), ("min_length", "max_length")):
            if low in slots and high in slots and slots[low] > slots[high]:
                self.fail(node, f"{low} is above {high}")
        return Subframe(**slots)

    def pattern(self, node: ast.AST) -> Pattern:
        head = node.func if isinstance(node, ast.Call) else node
        name = self.one_of(head, [*FUNCTIONS, IN_DB], "pattern function")
        if name == IN_DB:
            readers = {"list": lambda n: self.one_of(n, self.lists, "value list"), "certainty": self.certainty}
            slots = self.slots(node, name, readers, required=("list",))
            return Pattern(name, slots.get("certainty", 1.0), slots["list"])
        slots = {} if head is node else self.slots(node, name, {"certainty": self.certainty})
        return Pattern(name, slots.get("certainty", FUNCTIONS[name].certainty))

    def value_function(self, node: ast.AST) -> ValueFunction:
        match node:
            case ast.Call(func=ast.Name(id="v"), args=[ast.Constant(value=int(position))]):
                return Item(position)
            case ast.Call(func=ast.Name(id="year"), args=[argument]):
                return Operation("year", (self.value_function(argument),))
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return Operation(_OPERATORS[type(op)], (self.value_function(left), self.value_function(right)))
            case ast.Constant():
                return self.constant(node)
        self.fail(node, "a value function is made of v(n), year(...), constants and + - * /")

    def slots(
        self, node: ast.AST, name: str, readers: dict[str, Any], required: tuple[str, ...] = ()
    ) -> dict[str, Any]:
        """The arguments of the call `name(...)`. Unnamed ones fill the slots in order."""
        if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == name):
            self.fail(node, f"expected {name}(...)")
        if len(node.args) > len(readers):
            self.fail(node, f"too many slots for {name}")
        given = dict(zip(readers, node.args, strict=False))
        for keyword in node.keywords:
            if keyword.arg not in readers:
                self.fail(keyword, f"{name} has no slot {keyword.arg!r}; it has {', '.join(readers)}")
            given[keyword.arg] = keyword.value
        for slot in required:
            if slot not in given:
                self.fail(node, f"{name} needs its {slot}")
        return {slot: readers[slot](value) for slot, value in given.items()}

    def list_of(self, read: Callable[[ast.AST], T]) -> Callable[[ast.AST], tuple[T, ...]]:
        return lambda n: tuple(map(read, n.elts)) if isinstance(n, ast.List) else self.fail(n, "expected a [list]")

    def one_of(self, node: ast.AST, options: Collection[str], what: str) -> str:
        name = node.id if isinstance(node, ast.Name) else self.text(node)
        if name not in options:
            self.fail(node, f"unknown {what} {name!r}; known: {', '.join(sorted(options)) or 'none'}")
        return name

    def constant(self, node: ast.AST) -> Value:
        return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else self.number(node)

    def text(self, node: ast.AST) -> str:
        match node:
            case ast.Constant(value=str(text)):
                return text
        self.fail(node, 'expected "text in quotes"')

    def number(self, node: ast.AST) -> Number:
        match node:
            case ast.Constant(value=int(number) | float(number)):
                return number
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self.number(operand)
        self.fail(node, "expected a number")

    def certainty(self, node: ast.AST) -> float:
        if not 0 <= (certainty := self.number(node)) <= 1:
            self.fail(node, "a certainty lies between 0 and 1")
        return certainty


def write_frames(frames: Iterable[Frame]) -> str:
    return "\n".join(map(write_frame, frames))


def write_frame(frame: Frame) -> str:
    value = "" if frame.value is None else f", value={_write(frame.value)}"
    head = f"frame({_write(frame.field)}, name={_write(frame.name)}{value}, certainty={frame.certainty}, subframes=[\n"
    return head + "".join(map(_write_subframe, frame.subframes)) + "])\n"


def _write_subframe(subframe: Subframe) -> str:
    pieces = [f"    subframe(style={subframe.style}"]
    for slot in fields(subframe)[1:]:
        value = getattr(subframe, slot.name)
        if isinstance(value, tuple) and value:
            members = [_write(member) for member in value]
            members[0] = f"{slot.name}=[{members[0]}"
            pieces += [*members[:-1], members[-1] + "]"]
        elif value not in (None, ()):
            pieces.append(f"{slot.name}={_write(value)}")
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if len(lines[-1]) + len(piece) > _LINE_WIDTH:
            lines[-1] += ","
            lines.append(" " * 8 + piece)
        else:
            lines[-1] += ", " + piece
    return "\n".join(lines) + "),\n"


def _write(part: ValueFunction | Pattern) -> str:
    match part:
        case Item(position):
            return f"v({position})"
        case Operation(name, (argument,)):
            return f"{name}({_write(argument)})"
        case Operation(name, arguments):
            return "(" + f" {name} ".join(map(_write, arguments)) + ")"
        case Pattern(function, certainty, database):
            return f"{function}({_write(database) + ', ' if database else ''}{certainty})"
    return json.dumps(part, ensure_ascii=False)
