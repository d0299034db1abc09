"""Turns each Python's bytecode into one small set of instructions."""

import ast
import opcode
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from .errors import UnreadableError
from .unmarshalling import Code


class Instruction(NamedTuple):
    offset: int
    action: str
    argument: Any = None


_Steps = list[tuple[Any, ...]]

# Python 2.7 to 3.10 agree on these numbers. `ast.Div` is true division; "classic" is Python 2's.
_BINARY: dict[int, Any] = {
    16: ast.MatMult,
    **dict.fromkeys((19, 67), ast.Pow),
    **dict.fromkeys((20, 57), ast.Mult),
    **dict.fromkeys((21, 58), "classic"),
    **dict.fromkeys((22, 59), ast.Mod),
    **dict.fromkeys((23, 55), ast.Add),
    **dict.fromkeys((24, 56), ast.Sub),
    **dict.fromkeys((26, 28), ast.FloorDiv),
    **dict.fromkeys((27, 29), ast.Div),
    64: ast.BitAnd,
    66: ast.BitOr,
}
_OLD_NAMES = {
    1: "POP_TOP",
    2: "ROT_TWO",
    3: "ROT_THREE",
    9: "NOP",
    10: "UNARY_POSITIVE",
    11: "UNARY_NEGATIVE",
    12: "UNARY_NOT",
    15: "UNARY_INVERT",
    25: "BINARY_SUBSCR",
    83: "RETURN_VALUE",
    92: "UNPACK_SEQUENCE",
    100: "LOAD_CONST",
    102: "BUILD_TUPLE",
    103: "BUILD_LIST",
    106: "LOAD_ATTR",
    107: "COMPARE_OP",
    108: "IMPORT_NAME",
    109: "IMPORT_FROM",
    110: "JUMP_FORWARD",
    113: "JUMP_ABSOLUTE",
    114: "POP_JUMP_IF_FALSE",
    115: "POP_JUMP_IF_TRUE",
    116: "LOAD_GLOBAL",
    117: "IS_OP",
    124: "LOAD_FAST",
    125: "STORE_FAST",
    131: "CALL_FUNCTION",
    133: "BUILD_SLICE",
    136: "LOAD_DEREF",
    141: "CALL_FUNCTION_KW",
    144: "EXTENDED_ARG",
    160: "LOAD_METHOD",
    161: "CALL_METHOD",
    162: "LIST_EXTEND",
}
_FIRST_WITH_ARGUMENT = 90
_PYTHON_2_SLICES = range(30, 34)
_COMPARISONS = (ast.Lt, ast.LtE, ast.Eq, ast.NotEq, ast.Gt, ast.GtE, None, None, ast.Is, ast.IsNot)
# The argument of BINARY_OP, from Python 3.11. The forms in place follow in the same order.
_NEW_BINARY = (
    *(ast.Add, ast.BitAnd, ast.FloorDiv, None, ast.MatMult, ast.Mult, ast.Mod),
    *(ast.BitOr, ast.Pow, None, ast.Sub, ast.Div, None),
)
_INDEXING = 26  # from Python 3.14, after the forms in place
_PLAIN: dict[str, _Steps] = {
    **{name: [] for name in ("NOP", "RESUME", "PRECALL", "PUSH_NULL", "COPY_FREE_VARS", "TO_BOOL")},
    "NOT_TAKEN": [],
    "POP_TOP": [("discard",)],
    "ROT_TWO": [("swap", 2)],
    "ROT_THREE": [("swap", 3), ("swap", 2)],
    "UNARY_POSITIVE": [("unary", ast.UAdd)],
    "UNARY_NEGATIVE": [("unary", ast.USub)],
    "UNARY_NOT": [("unary", ast.Not)],
    "UNARY_INVERT": [("unary", ast.Invert)],
    "BINARY_SUBSCR": [("index",)],
    "BINARY_SLICE": [("slice", 2), ("index",)],
    "RETURN_VALUE": [("return",)],
    "LIST_EXTEND": [("extend",)],
}
_COUNTED = {
    "UNPACK_SEQUENCE": "unpack",
    "BUILD_TUPLE": "tuple",
    "BUILD_LIST": "list",
    "BUILD_SLICE": "slice",
    "SWAP": "swap",
    "CALL": "call",
    "CALL_METHOD": "call",
}
_TOO_MUCH = "uses more of Python than can be recovered, such as a loop, a dictionary or an inner function"


def instructions_of(code: Code) -> list[Instruction]:
    found = []
    try:
        for offset, following, number, argument in _operations(code):
            # A jump may land on an operation that does nothing.
            steps = _steps(code, number, argument, following) or [("pass",)]
            found += [Instruction(offset, *step) for step in steps]
    except IndexError as error:
        raise UnreadableError("is damaged") from error
    return found


def is_this_pythons(code: Code) -> bool:
    """Whether the running Python could have written it. Python 3.11 and later differ in their padding."""
    if sys.version_info < (3, 11):
        return _is_3_10(code)
    numbers = code.bytecode[::2]
    place = 0
    while code.layout == "3.11" and place < len(numbers):
        padding = _padding(numbers[place])
        if not numbers[place] or any(numbers[place + 1 : place + 1 + padding]):
            return False
        place += 1 + padding
    return place == len(numbers) and opcode.opmap["RESUME"] in numbers


def _padding(number: int) -> int:
    sizes = opcode._inline_cache_entries  # type: ignore[attr-defined]
    return int(sizes.get(opcode.opname[number], 0) if isinstance(sizes, dict) else sizes[number])


def _is_3_10(code: Code) -> bool:
    """Its table of lines covers all of the bytecode, where earlier ones stop at the last line's start."""
    return code.layout == "3.8" and sum(code.line_table[::2]) == len(code.bytecode)


def _has_words(code: Code) -> bool:
    """From Python 3.6 every operation has an argument, even the last, which returns."""
    return code.layout != "2.7" and code.bytecode[-1:] != b"S"


def _operations(code: Code) -> Iterator[tuple[int, int, int, int]]:
    """Each operation's offset, the next one's, its number and its argument."""
    if code.layout == "3.11" and not is_this_pythons(code):
        raise UnreadableError("is the bytecode of another Python from 3.11 on, which only that one can read")
    data, start, place, high = code.bytecode, 0, 0, 0
    while place < len(data):
        number = data[place]
        size = 1 if _has_words(code) else 2 if number >= _FIRST_WITH_ARGUMENT else 0
        argument = high << 8 | int.from_bytes(data[place + 1 : place + 1 + size], "little")
        place += 1 + size + (2 * _padding(number) if code.layout == "3.11" else 0)
        if _has_words(code) and _name(code, number) == "EXTENDED_ARG":
            high = argument & 0xFFFFFF
        else:
            yield start, place, number, argument
            start, high = place, 0


def _name(code: Code, number: int) -> str:
    return opcode.opname[number] if code.layout == "3.11" else _OLD_NAMES.get(number, "")


def _steps(code: Code, number: int, argument: int, following: int) -> _Steps:
    name, is_new = _name(code, number), code.layout == "3.11"
    if not is_new and number in _BINARY:
        return [("binary", _BINARY[number])]
    if code.layout == "2.7" and number in _PYTHON_2_SLICES:
        return _python_2_slice(has_start=number in (31, 33), has_stop=number in (32, 33))
    if name in _PLAIN:
        return _PLAIN[name]
    if name in _COUNTED:
        return [(_COUNTED[name], argument)]
    if "JUMP" in name and "BACKWARD" not in name:
        return _jump(code, name, argument, following)
    minor = sys.version_info.minor if is_new else 0
    match name := name.replace("_BORROW", ""):
        case "LOAD_SMALL_INT":
            return [("constant", argument)]
        case "LOAD_CONST" | "RETURN_CONST" | "KW_NAMES":
            then: dict[str, _Steps] = {"RETURN_CONST": [("return",)], "KW_NAMES": [("keywords",)]}
            return [("constant", code.constants[argument]), *then.get(name, [])]
        case "LOAD_FAST" | "LOAD_FAST_CHECK" | "STORE_FAST":
            return [(name.split("_")[0].lower(), code.variables[argument])]
        case "LOAD_FAST_LOAD_FAST" | "STORE_FAST_LOAD_FAST" | "STORE_FAST_STORE_FAST":
            first, second = name.lower().split("_")[::2]
            return [(first, code.variables[argument >> 4]), (second, code.variables[argument & 15])]
        case "LOAD_DEREF":
            return [("free", (code.variables if is_new else code.free_variables)[argument])]
        case "LOAD_GLOBAL":
            return [("global", code.names[argument >> is_new])]
        case "LOAD_ATTR" | "LOAD_METHOD":
            return [("attribute", code.names[argument >> (minor >= 12)])]
        case "IMPORT_NAME" | "IMPORT_FROM":
            return [(name.lower(), code.names[argument])]
        case "BINARY_OP" if argument == _INDEXING:
            return [("index",)]
        case "BINARY_OP" if operator := _NEW_BINARY[argument % len(_NEW_BINARY)]:
            return [("binary", operator)]
        case "COMPARE_OP" if comparison := _COMPARISONS[argument >> {12: 4, 13: 5, 14: 5}.get(minor, 0)]:
            return [("compare", comparison)]
        case "IS_OP":
            return [("compare", ast.IsNot if argument else ast.Is)]
        case "CALL_FUNCTION" if not _has_words(code):
            return [("call_with_pairs", (argument & 0xFF, argument >> 8))]
        case "CALL_FUNCTION":
            return [("call", argument)]
        case "CALL_FUNCTION_KW" | "CALL_KW" if _has_words(code):
            return [("keywords",), ("call", argument)]
    raise UnreadableError(_TOO_MUCH)


def _python_2_slice(has_start: bool, has_stop: bool) -> _Steps:
    nothing: _Steps = [("constant", None)]
    bounds = {(True, True): [], (True, False): nothing, (False, True): [*nothing, ("swap", 2)]}
    return [*bounds.get((has_start, has_stop), nothing * 2), ("slice", 2), ("index",)]


def _jump(code: Code, name: str, argument: int, following: int) -> _Steps:
    distance = argument * (2 if code.layout == "3.11" or _is_3_10(code) else 1)
    target = distance + (following if code.layout == "3.11" or name == "JUMP_FORWARD" else 0)
    if target < following or name.endswith("OR_POP"):
        raise UnreadableError(_TOO_MUCH)
    if not name.startswith("POP_JUMP"):
        return [("jump", target)]
    if name.endswith("NONE"):
        test = ast.IsNot if name.endswith("NOT_NONE") else ast.Is
        return [("constant", None), ("compare", test), ("branch", (True, target))]
    return [("branch", (name.endswith("TRUE"), target))]
