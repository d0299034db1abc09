"""One file of the program, and the text of it that shows the recorder each expression."""

import ast
import bisect
import functools
import re
import tokenize
from collections.abc import Iterator, Sequence
from pathlib import Path

from ....old_apis.recorded import TENSORFLOW, join
from ....old_apis.tensorflow_names import v1_name
from ....recording.watching.graph_building import ENTER, SEEN
from ....sources.scopes import Binding
from ...editing.splices import Layout, closing, opening, spliced, surviving
from ...source.script import Script

# Such as `math_ops.floor`, which is `tf.floor`.
_INNER_MODULE = re.compile(r"python\.(?:framework|ops)\.(\w+)\.(\w+)")
_WATCHED = (ast.Call, ast.Name, ast.Attribute, ast.Subscript, ast.BinOp, ast.ListComp, ast.Compare)


class Module:
    def __init__(self, path: Path, text: str) -> None:
        self.path, self.script = path, Script(text)
        self.layout = Layout(self.script)
        self.tree, self.scopes, self.text = self.script.tree, self.script.scopes, text
        self.starred: dict[str, str] = {}  # the names that `import *` of the program's own files brings

    def library_name(self, node: ast.AST) -> str:
        """Such as `numpy.mean`, if the node is a whole dotted name that starts at an import."""
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        bindings = self.scopes.lookup(node.id, node) if isinstance(node, ast.Name) else []
        head = self._imported(bindings) if bindings else self.starred.get(getattr(node, "id", ""), "")
        return join(head, *attributes) if head and "__version__" not in attributes[:-1] else ""

    def _imported(self, bindings: list[Binding]) -> str:
        return bindings[0].imported or self._alias(bindings[0].node, len(bindings))

    def take_stars(self, modules: Sequence["Module"]) -> None:
        for _, alias, dotted in self.script.imports():
            for other in modules if alias.name == "*" else ():
                if other.path.stem == dotted.rpartition(".")[2] and other is not self:
                    self.starred |= other.starred
                    names = {each.name for each in other.scopes.bindings if each.scope is other.tree}
                    self.starred |= {
                        name: other._imported(other.scopes.lookup(name, other.tree)) or f"{dotted}.{name}"
                        for name in names
                        if not name.startswith("_")
                    }

    def _alias(self, target: ast.AST, bindings: int) -> str:
        """What `slim` stands for after `slim = tf.contrib.slim`."""
        statement = self.scopes.parents[target]
        if bindings > 1 or not isinstance(statement, ast.Assign) or statement.targets != [target]:
            return ""
        is_circular = any(
            getattr(node, "id", None) == getattr(target, "id", "") for node in ast.walk(statement.value)
        )
        name = "" if is_circular else self.library_name(statement.value)
        is_module = name.startswith("tensorflow.") and not name.endswith(".FLAGS")
        return name if is_module else ""

    def old_name(self, node: ast.AST) -> str:
        """Such as `nn.relu`, for a name of TensorFlow or a call of one. Otherwise it is empty."""
        name = self.library_name(node.func if isinstance(node, ast.Call) else node)
        path = v1_name(name.replace("tf_slim", "tensorflow.contrib.slim", 1))
        inner = _INNER_MODULE.fullmatch(path)
        public = (
            (f"{prefix}{inner[2]}" for prefix in ("nn." * inner[1].startswith(("nn", "rnn")), ""))
            if inner
            else ()
        )
        return next((each for each in public if f"compat.v1.{each}" in TENSORFLOW), path)

    def source(self, node: ast.AST) -> str:
        return self.script.source(node)

    def starts_its_line(self, statement: ast.stmt) -> bool:
        return len(self.layout.margin(statement.lineno)) == statement.col_offset

    def is_unused(self, name: str) -> bool:
        return name not in self.script.words and all(each.name != name for each in self.scopes.bindings)

    def watched(self) -> Iterator[ast.expr]:
        """The expressions whose values the recorder sees."""
        pending: list[ast.AST] = [self.tree]
        while pending:
            node = pending.pop()
            if isinstance(node, ast.JoinedStr | ast.pattern | ast.arg):
                continue
            is_read = isinstance(node, _WATCHED) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
            if is_read and self.library_name(node).startswith(("tensorflow", "tf_slim", "numpy")):
                continue
            if is_read and isinstance(node, ast.expr) and getattr(node, "id", "") != "super":
                yield node
            decorators = getattr(node, "decorator_list", [])
            pending += [child for child in ast.iter_child_nodes(node) if child not in decorators]

    def instrumented(self, numbers: dict[ast.expr, int]) -> str:
        splices = []
        for node in self.watched():
            extent, number = self.layout.extent(node), numbers[node]
            entering = f"{ENTER}({number}) and " * isinstance(node, ast.Call)
            splices += [
                opening(extent[0], f" {SEEN}({number}, {entering}"[self._is_apart(extent[0]) :], extent)
            ]
            splices += [closing(extent[1], ")", extent)]
        return spliced(self.text, surviving(splices))

    def _is_apart(self, place: int) -> bool:
        return place == 0 or not self.text[place - 1].isalnum()

    @functools.cached_property
    def tokens(self) -> list[tokenize.TokenInfo]:
        lines = (line.rstrip("\r\n") + "\n" for line in self.script.lines)
        return list(tokenize.generate_tokens(lines.__next__))

    def offset(self, position: tuple[int, int]) -> int:
        return self.layout.line_start(position[0]) + position[1]

    @functools.cached_property
    def _colons(self) -> list[int]:
        return [self.offset(token.start) for token in self.tokens if token.exact_type == tokenize.COLON]

    def colon_before(self, statement: ast.stmt) -> int:
        """Where the colon stands that opens the block of this first statement."""
        return self._colons[bisect.bisect_left(self._colons, self.start_of(statement)) - 1]

    def start_of(self, statement: ast.AST) -> int:
        if decorators := getattr(statement, "decorator_list", None):
            return self.text.rindex("@", 0, self.layout.extent(decorators[0])[0])
        return self.layout.extent(statement)[0]
