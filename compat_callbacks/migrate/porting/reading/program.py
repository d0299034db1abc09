"""The files that run together, and the questions that the port asks of them."""

import ast
import collections
import functools
from collections.abc import Iterator, Sequence

from ..refusal import Obstacle, RefusedPortError
from .functions import Definition, Family, Function, functions_in
from .modules import Module
from .sightings import Sightings
from .values import Names, Value

TENSORS = {"tensor", "chance", "op", "summary", "distribution"}
# What gives each kind of object, for code that no run has reached.
_MADE_BY = {
    "Session": "session",
    "InteractiveSession": "session",
    "get_default_session": "session",
    "Graph": "graph",
    "get_default_graph": "graph",
    "get_variable_scope": "scope",
    "ConfigProto": "config",
    "GPUOptions": "config",
    "train.Saver": "saver",
    "summary.FileWriter": "writer",
    "Variable": "variable",
    "get_variable": "variable",
    **dict.fromkeys(["global_variables_initializer", "initialize_all_variables"], "init"),
    **dict.fromkeys(["local_variables_initializer", "initialize_local_variables"], "init"),
    **dict.fromkeys(["variables_initializer", "tables_initializer"], "init"),
}


class Program:
    def __init__(self, modules: Sequence[Module], seen: Sightings) -> None:
        self.modules, self.seen = modules, seen
        self.functions = [function for module in modules for function in functions_in(module)]
        self.defined: dict[ast.AST, Function] = {function.node: function for function in self.functions}
        self.function_of = {node: function for function in self.functions for node in function.nodes()}
        # Those whose kinds are being sought, since a value may come from itself.
        self._following: set[Value] = set()
        self.families = self._find_families()
        self.values = Names(self.functions, self._was_tensor).values()
        self.calls_of: dict[Function, list[ast.Call]] = collections.defaultdict(list)
        known = None
        # Where no run came, a call's arguments tell whose attributes are read, and those what is called.
        while known != (known := (len(self.values), sum(map(len, self.calls_of.values())))):
            self._find_attributes()
            self._find_calls()

    def _find_calls(self) -> None:
        calls = [(node, self.callees(node)) for node in self.function_of if isinstance(node, ast.Call)]
        self.calls_of.clear()
        for call, callees in calls:
            for callee in callees:
                self.calls_of[callee].append(call)

    def module_of(self, node: ast.AST) -> Module:
        return (self.function_of.get(node) or self.defined[node]).module

    def parent(self, node: ast.AST) -> ast.AST:
        return self.module_of(node).scopes.parents[node]

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """Within its function."""
        for found in self.module_of(node).scopes.ancestors(node):
            if found is self.function_of[node].node:
                return
            yield found

    def statement_of(self, node: ast.AST) -> ast.stmt:
        return self.module_of(node).scopes.statement_of(node)

    def old_name(self, node: ast.AST) -> str:
        return self.module_of(node).old_name(node)

    def source(self, node: ast.AST) -> str:
        return self.module_of(node).source(node)

    def refusal(self, node: ast.AST, message: str, obstacle: Obstacle | None = None) -> RefusedPortError:
        return RefusedPortError(
            self.module_of(node).path, getattr(node, "lineno", 1), message, node, obstacle
        )

    def was_reached(self, node: ast.AST) -> bool:
        return any(each in self.seen.kinds for each in ast.walk(node))

    def kinds(self, node: ast.AST) -> set[str]:
        """What a run showed there, or else what other places show of the same value."""
        if node in self.seen.kinds:
            return self.seen.kinds[node]
        if isinstance(node, ast.Call):
            name = self.old_name(node)
            if cls := self.constructed(node):
                return {f"object:{self.module_of(cls).path.name}:{cls.name}"}
            kind = "optimizer" if name.endswith("Optimizer") else _MADE_BY.get(name)
            return {kind} if kind else set()
        if (value := self.values.get(node)) is None or value in self._following:
            return set()
        self._following.add(value)
        sources = [load for load in value.loads if load in self.seen.kinds] or self.sources_of(value)
        found = {kind for each in sources if each for kind in self.kinds(each)}
        self._following.remove(value)
        return found

    def assigned(self, target: ast.AST) -> ast.expr | None:
        """The expression that an assignment gives to this one target."""
        if target not in self.function_of:
            return None
        parent = self.parent(target)
        if isinstance(parent, ast.Assign | ast.AnnAssign) and target is not parent.value:
            return parent.value
        if isinstance(parent, ast.withitem) and self.old_name(parent.context_expr).endswith("Session"):
            return parent.context_expr
        whole = self.assigned(parent) if isinstance(parent, ast.Tuple | ast.List) else None
        if isinstance(whole, ast.Tuple | ast.List) and isinstance(parent, ast.Tuple | ast.List):
            pairs = zip(parent.elts, whole.elts, strict=False) if len(whole.elts) == len(parent.elts) else ()
            return next((source for each, source in pairs if each is target), None)
        return None

    def returned_to(self, target: ast.AST) -> list[ast.expr]:
        """What one of the program's functions returns for the `feeds` of `feeds, lengths = f()`."""
        targets = self.parent(target) if target in self.function_of else None
        call = self.assigned(targets) if isinstance(targets, ast.Tuple) else None
        callee = self.callee(call) if isinstance(call, ast.Call) else None
        results = [node.value for node in (callee.nodes() if callee else ()) if isinstance(node, ast.Return)]
        parts = [each.elts for each in results if isinstance(each, ast.Tuple)]
        if not isinstance(targets, ast.Tuple) or [len(each) for each in parts] != [len(targets.elts)] * len(
            results
        ):
            return []
        return [part for each in parts for own, part in zip(targets.elts, each, strict=True) if own is target]

    def real_stores(self, value: Value) -> list[ast.AST]:
        """Without the `self.loss = None` of an `__init__`, if that only announces the attribute."""
        blank = [store for store in value.stores if value.is_attribute and self._is_blank(store)]
        others = [store for store in value.stores if store not in blank]
        if not blank or not others or not all(self._is_at_top(each) for each in others):
            return value.stores
        is_tested = any(
            isinstance(self.parent(load), ast.Compare | ast.If | ast.IfExp | ast.BoolOp | ast.UnaryOp)
            for load in value.loads
        )
        return value.stores if is_tested else others

    def _is_blank(self, store: ast.AST) -> bool:
        source = self.assigned(store)
        is_nothing = source is not None and ast.unparse(source) in ("None", "0", "[]", "{}")
        return is_nothing and self.function_of[store].name == "__init__"

    def _is_at_top(self, store: ast.AST) -> bool:
        """Whether it is a plain assignment, which its function always reaches."""
        return all(isinstance(each, ast.Assign | ast.Tuple | ast.With) for each in self.ancestors(store))

    def sources_of(self, value: Value) -> list[ast.expr | None]:
        """What is assigned to it, and what each call passes for it. None stands for what is not evident."""
        return [source for store in self.real_stores(value) for source in self.given_to(store)]

    def given_to(self, store: ast.AST) -> list[ast.expr | None]:
        if isinstance(store, ast.arg) and isinstance(function := self.values[store].home, Function):
            return [self.arguments(call, function).get(store) for call in self.calls_of[function]]
        return [self.assigned(store)]

    def _was_tensor(self, node: ast.AST) -> bool | None:
        shown = self.assigned(node) if isinstance(getattr(node, "ctx", None), ast.Store) else node
        return bool(self.seen.kinds[shown] & TENSORS) if shown in self.seen.kinds else None

    def _find_families(self) -> dict[ast.ClassDef, Family]:
        classes = [node for module in self.modules for node in module.scopes.of_type(ast.ClassDef)]
        families = {cls: Family([cls]) for cls in classes}
        for cls in classes:
            for base in self.bases_of(cls):
                if (joined := families[base]) is not (old := families[cls]):
                    joined.classes += old.classes
                    families |= dict.fromkeys(old.classes, joined)
        for function in self.functions:
            around = function.parent.family if function.parent else None
            function.family = families[function.cls] if function.cls else around
            if function.cls and function.family:
                function.family.methods.append(function)
        return families

    def _class_named(self, name: str, near: str) -> ast.ClassDef | None:
        modules = sorted(self.modules, key=lambda module: module.path.name != near)
        return next(
            (cls for each in modules for cls in each.scopes.of_type(ast.ClassDef) if cls.name == name), None
        )

    def bases_of(self, cls: ast.ClassDef) -> list[ast.ClassDef]:
        """The program's own, nearest first."""
        module = self.module_of(cls)
        names = [module.source(base).rpartition(".")[2] for base in cls.bases]
        found = [self._class_named(name, module.path.name) for name in names if name != cls.name]
        return [each for base in found if base for each in (base, *self.bases_of(base))]

    def is_self(self, node: ast.AST) -> bool:
        value = self.values.get(node)
        return value is not None and value.is_self

    def family_of(self, node: ast.AST) -> Family | None:
        """Of the object that an expression is."""
        if self.is_self(node):
            return self.function_of[node].family
        cls = self._class_of(node, "object")
        return self.families[cls] if cls and "many" not in self.kinds(node) else None

    def classes_of(self, node: ast.expr | ast.arg) -> frozenset[ast.ClassDef]:
        """Those that an object may have: what the runs showed, and what its construction can choose."""
        value = self.values.get(node)
        if value and self.is_self(node) and isinstance(value.home, Function) and (own := value.home.cls):
            heirs = [cls for cls in self.families[own].classes if own in (cls, *self.bases_of(cls))]
            bases = {base for cls in heirs for base in self.bases_of(cls)}
            return frozenset(cls for cls in heirs if cls in self._constructed_classes or cls not in bases)
        found = self._classes_shown(node, "object")
        for source in self.sources_of(value) if value else ():
            found += self._chosen_classes(source) if isinstance(source, ast.Call) else []
        return frozenset(filter(None, found))

    @functools.cached_property
    def _constructed_classes(self) -> set[ast.ClassDef | None]:
        return {self.constructed(each) for each in self.function_of if isinstance(each, ast.Call)}

    def _chosen_classes(self, call: ast.Call) -> list[ast.ClassDef]:
        value = self.values.get(call.func)
        chosen = [call.func, *(self.assigned(store) for store in (value.stores if value else ()))]
        return [cls for each in chosen if each and (cls := self.class_named_by(each))]

    def _classes_shown(self, node: ast.AST, prefix: str) -> list[ast.ClassDef | None]:
        names = [kind.split(":")[1:] for kind in sorted(self.kinds(node)) if kind.startswith(f"{prefix}:")]
        return [self._class_named(name, file) for file, name in names]

    def _class_of(self, node: ast.AST, prefix: str) -> ast.ClassDef | None:
        return next(iter(self._classes_shown(node, prefix)), None)

    def _find_attributes(self) -> None:
        attributes = {(each.home, each.name): each for each in self.values.values() if each.is_attribute}
        # Those of `self` first, since what they hold tells whose the others are.
        nodes = [
            node for node in self.function_of if isinstance(node, ast.Attribute) and node not in self.values
        ]
        for node in sorted(nodes, key=lambda node: not self.is_self(node.value)):
            if (family := self.family_of(node.value)) and not self._calls_a_method(node, family):
                value = attributes.setdefault((family, node.attr), Value(node.attr, family))
                (value.stores if isinstance(node.ctx, ast.Store) else value.loads).append(node)
                self.values[node] = value

    def _calls_a_method(self, node: ast.Attribute, family: Family) -> bool:
        """A method may give its own name to its result, as in `self.loss = self.loss()`."""
        is_called = getattr(self.parent(node), "func", None) is node
        return is_called and any(each.name == node.attr for each in family.methods)

    def _method(self, classes: Sequence[ast.ClassDef], name: str) -> Function | None:
        found = (
            each for cls in classes for each in cls.body if isinstance(each, Definition) and each.name == name
        )
        return next((self.defined[each] for each in found), None)

    def constructed(self, call: ast.Call) -> ast.ClassDef | None:
        return self.class_named_by(call.func)

    def class_named_by(self, node: ast.expr) -> ast.ClassDef | None:
        value = self.values.get(node)
        defined = [store for store in value.stores if isinstance(store, ast.ClassDef)] if value else []
        module, _, name = self.module_of(node).library_name(node).rpartition(".")
        file = f"{module.rpartition('.')[2]}.py"
        if not defined and any(each.path.name == file for each in self.modules):
            return self._class_named(name, file)
        return defined[-1] if defined else self._class_of(node, "class")

    def callee(self, call: ast.Call) -> Function | None:
        """The program's own function that a call runs."""
        if cls := self.constructed(call):
            return self._method([cls, *self.bases_of(cls)], "__init__")
        if cls := self._class_of(call.func, "object"):
            return self._method([cls, *self.bases_of(cls)], "__call__")
        return self.function_named(call.func)

    def callees(self, call: ast.Call) -> list[Function]:
        """All that it may run: a subclass's method, or the constructor of another class that a name holds."""
        callee = self.callee(call)
        others = [self._method([cls, *self.bases_of(cls)], "__init__") for cls in self._chosen_classes(call)]
        is_virtual = callee and callee.name != "__init__" and not _is_through_super(call.func)
        others += self.rivals(callee) if callee and is_virtual else []
        return list(dict.fromkeys(filter(None, [callee, *others])))

    def rivals(self, function: Function) -> list[Function]:
        """The methods of which an object has just one, this among them. A base's `__init__` runs as well."""
        methods = function.family.methods if function.cls and function.family else []
        alike = [each for each in methods if each.name == function.name]
        if function.name == "__init__":
            bases = {base for each in alike if each.cls for base in self.bases_of(each.cls)}
            alike = [each for each in alike if each.cls not in bases]
        return alike if function in alike else [function]

    def function_named(self, node: ast.AST) -> Function | None:
        if _is_through_super(node) and (cls := self.function_of[node].cls):
            return self._method(self.bases_of(cls), getattr(node, "attr", ""))
        value = self.values.get(node)
        if value and len(value.stores) == 1 and isinstance(value.stores[0], Definition):
            return self.defined[value.stores[0]]
        for kind in self.kinds(node):
            for function in self.functions if kind.startswith("function:") else ():
                decorators = getattr(function.node, "decorator_list", [])
                line = getattr((decorators or [function.node])[0], "lineno", 0)
                if kind == f"function:{function.module.path.name}:{line}":
                    return function
        if isinstance(node, ast.Attribute) and (family := self.family_of(node.value)):
            own = (
                self.function_of[node].cls
                if self.is_self(node.value)
                else self._class_of(node.value, "object")
            )
            return self._method([own, *self.bases_of(own)] if own else family.classes, node.attr)
        module, _, name = self.module_of(node).library_name(node).rpartition(".")
        tops = (each for each in self.functions if each.parent and not each.parent.parent and not each.cls)
        return next(
            (f for f in tops if (f.module.path.stem, f.name) == (module.rpartition(".")[2], name)), None
        )

    def arguments(self, call: ast.Call, callee: Function) -> dict[ast.arg, ast.expr]:
        """Those that are evidently given for a parameter."""
        assert not isinstance(callee.node, ast.Module)
        positional = [*callee.node.args.posonlyargs, *callee.node.args.args]
        is_unbound = isinstance(call.func, ast.Attribute) and self._class_of(call.func.value, "class")
        given: dict[ast.arg, ast.expr] = {}
        for parameter, argument in zip(
            positional[bool(callee.receiver and not is_unbound) :], call.args, strict=False
        ):
            if isinstance(argument, ast.Starred):
                break
            given[parameter] = argument
        named = {parameter.arg: parameter for parameter in callee.parameters}
        return given | {named[each.arg]: each.value for each in call.keywords if each.arg in named}


def _is_through_super(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(ast.Call(ast.Name("super"))):
            return True
    return False
