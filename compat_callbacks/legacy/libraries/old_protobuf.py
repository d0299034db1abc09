"""Loads the `_pb2.py` files that protoc wrote before 3.19, which today's protobuf refuses to run."""

import ast
from collections.abc import Sequence
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

from ...internals.frames import is_old


class Finder(MetaPathFinder):
    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name.endswith("_pb2") else None
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        if not is_old({"__name__": name, "__spec__": spec, "__file__": spec.origin}):
            return None
        spec.loader = _Loader(name, spec.loader.path)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        source = self.get_source(self.name) or ""
        if "serialized_pb=" in source:
            define_messages(module, source)
        else:
            super().exec_module(module)


def define_messages(module: ModuleType, source: str) -> None:
    """The file holds its own descriptor, and protobuf still builds the classes from that."""
    from google.protobuf import descriptor_pool
    from google.protobuf.internal import builder

    tree = ast.parse(source)
    imports = (each for each in tree.body if isinstance(each, ast.Import | ast.ImportFrom))
    dependencies: list[ast.stmt] = [each for each in imports if "_pb2" in ast.unparse(each)]
    exec(compile(ast.Module(dependencies, []), str(module.__file__), "exec"), vars(module))
    keywords = (node for node in ast.walk(tree) if isinstance(node, ast.keyword))
    given = next(keyword.value for keyword in keywords if keyword.arg == "serialized_pb")
    # Files that also served Python 2 hold it as text, in a call of `_b`.
    data = ast.literal_eval(given.args[0] if isinstance(given, ast.Call) else given)
    pool = descriptor_pool.Default()
    descriptor = pool.AddSerializedFile(data.encode("latin1") if isinstance(data, str) else data)
    vars(module)["DESCRIPTOR"] = descriptor
    builder.BuildMessageAndEnumDescriptors(descriptor, vars(module))
    builder.BuildTopDescriptorsAndMessages(descriptor, module.__name__, vars(module))
