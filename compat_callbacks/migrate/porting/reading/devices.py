"""What a session's settings said about GPUs, which a port must say before TensorFlow starts."""

import ast
from collections.abc import Iterator

from .modules import Module
from .program import Program

_GROWTH = "TF_FORCE_GPU_ALLOW_GROWTH"
_VISIBLE = "CUDA_VISIBLE_DEVICES"


def environment_of(program: Program, module: Module) -> dict[str, str]:
    """A share of the memory becomes growth, which also leaves the rest to others."""
    found = {}
    for name, node in _settings(program, module):
        match name, node:
            case ("per_process_gpu_memory_fraction", _) | ("allow_growth", ast.Constant(True)):
                found[_GROWTH] = "true"
            case "visible_device_list", ast.Constant(str(devices)):
                found[_VISIBLE] = devices
            case "device_count", ast.Dict(keys, counts):
                pairs = zip(keys, counts, strict=True)
                if ("GPU", 0) in (
                    (getattr(key, "value", ""), getattr(count, "value", 1)) for key, count in pairs
                ):
                    found[_VISIBLE] = "-1"
            case ("allow_growth" | "visible_device_list" | "device_count", _) if not isinstance(
                node, ast.Constant
            ):
                raise program.refusal(
                    node, f"`{name}` is not evident, and is needed at the start. Write it out"
                )
    return found


def _settings(program: Program, module: Module) -> Iterator[tuple[str | None, ast.expr]]:
    for call in module.scopes.of_type(ast.Call):
        if module.old_name(call) in ("ConfigProto", "GPUOptions"):
            yield from ((each.arg, each.value) for each in call.keywords)
    for target in module.scopes.of_type(ast.Attribute):
        if getattr(target.value, "attr", "") == "gpu_options" and (value := program.assigned(target)):
            yield target.attr, value
