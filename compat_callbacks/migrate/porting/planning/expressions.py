"""Plans the code of one expression."""

import ast

from ....sources.scopes import start
from ..reading.functions import Role, own_nodes
from ..reading.old_calls import WEIGHT_LISTS
from ..reading.values import Stage, Value
from ..refusal import Obstacle
from ..translation import UntranslatableError, name_today
from . import arrays, calls, graph_calls, library_calls, making, sessions
from .coding import Coder, parts_of
from .holders import named_weights, own_parts
from .plan import Listed

_LAST_VERSION = "1.15.5"


class Expressions(Coder):
    def code(self, node: ast.AST) -> str:
        code = self._code(node)
        return arrays.squeezed(self, code) if arrays.stands_for_a_number(self.program, node) else code

    def _code(self, node: ast.AST) -> str:
        program = self.program
        if node in self.planning.runs.by_call:
            return sessions.run_code(self, self.planning.runs.by_call[node])
        if isinstance(node, ast.Subscript) and sessions.picked(self, node.value) is not None:
            return self.code(node.value)
        if node in self.planning.runs.keys:
            return sessions.key_code(self, node)
        if lists := self.planning.runs.zipped.get(node):
            return f"{{{self.code(lists[0])}: list({self.code(lists[1])})}}"
        if self._lists_weights(node) and isinstance(node, ast.expr):
            return self._weights(node)
        if isinstance(node, ast.Call):
            return self._call(node)
        if isinstance(node, ast.Name | ast.Attribute) and self._is_of_tensorflow(node):
            return self._library_name(node)
        if isinstance(node, ast.Name | ast.Attribute) and self.stages.of(node) is Stage.GONE:
            raise program.refusal(
                node, f"`{program.source(node)}` has no counterpart in TensorFlow 2. Do without it here"
            )
        if isinstance(node, ast.Name):
            return self._name(node)
        if isinstance(node, ast.Attribute):
            return self._attribute(node)
        if isinstance(node, ast.Subscript) and node in program.values:
            return self.value(program.values[node])
        if isinstance(node, ast.ListComp):
            return making.comprehension_code(self, node)
        if weights := named_weights(program, node):
            return f"kept.by_name({self.code(weights)})"
        return self.spliced(node, parts_of(node))

    def _name(self, node: ast.Name) -> str:
        function = self.program.function_named(node) if isinstance(node.ctx, ast.Load) else None
        if function and (function.role is Role.MAKER or self.planning.planned(function).free_tensors):
            raise self.program.refusal(
                node,
                f"`{node.id}` is passed on, and holds weights or tensors. Call it by its name",
                Obstacle.CHOSEN_FUNCTION,
            )
        if function:
            self.site.needs.absorb(self.planning.planned(function).needs)
        if (value := self.program.values.get(node)) is None:
            if self._module.library_name(node) and self.stages.of(node) is Stage.STEP:
                raise self.program.refusal(
                    node, "this tensor belongs to another file's top level. Move that graph into a class"
                )
            return node.id
        return self._as_it_was(value, node, self.value(value))

    def _attribute(self, node: ast.Attribute) -> str:
        value = self.program.values.get(node)
        if value and value.stage is Stage.STEP:
            return self.value(value) if self.is_own(node) else self.plan.token(self.tensor(node))
        if node.attr in ("shape", "get_shape") and self.stages.is_placeholder(node.value):
            return f"{self.spec(node.value)}.shape"
        if node.attr == "initializer" and "iterator" in self.program.kinds(node.value):
            return self._restart(node.value)
        if node.attr == "value" and (
            self._is_a_size(node.value) or "dimension" in self.program.kinds(node.value)
        ):
            return self.code(node.value)
        if node.attr == "name" and isinstance(node.value, ast.Attribute) and node.value.attr == "op":
            return f'{self.operand(node.value.value)}.name.partition(":")[0]'
        if self._module.library_name(node) and self.stages.of(node) is Stage.STEP:
            raise self.program.refusal(
                node, "this tensor belongs to another file's top level. Move that graph into a class"
            )
        if value and self._is_a_setting(node, value):
            return self.plan.token(value)
        code = self.spliced(node, [node.value])
        return self._as_it_was(value, node, code) if value and self.program.is_self(node.value) else code

    def _is_a_size(self, node: ast.expr) -> bool:
        """Such as `x.shape[1]`, or what a loop takes from `x.get_shape()`."""
        value = self.program.values.get(node)
        loops = (
            [self.program.parent(each) for each in value.stores if each in self.program.function_of]
            if value
            else []
        )
        shapes = (
            [node.value]
            if isinstance(node, ast.Subscript)
            else [getattr(each, "iter", each) for each in loops]
        )
        return bool(shapes) and all(map(self._is_a_shape, shapes))

    def _is_a_shape(self, node: ast.AST) -> bool:
        if getattr(getattr(node, "func", node), "attr", "") in ("shape", "get_shape"):
            return True
        value = self.program.values.get(node)
        sources = self.program.sources_of(value) if value else []
        return bool(sources) and all(
            isinstance(each, ast.Call | ast.Attribute) and self._is_a_shape(each) for each in sources
        )

    def _restart(self, iterator: ast.expr) -> str:
        """A data set that is fed is made anew, in a step. For any other, the run calls the method."""
        dataset = self.stages.dataset_of(iterator)
        if not dataset or self.stages.of(dataset) is not Stage.STEP:
            return f"{self.operand(iterator)}.restart"
        if (
            not isinstance(dataset, ast.Name)
            or self.program.function_of[dataset] not in self.site.function.outward()
        ):
            raise self.program.refusal(
                iterator, "this fed data set has no name here. Assign the initializer where it is made"
            )
        self.site.needs.has_effect = True
        return f"{self.operand(iterator)}.restart({self.code(dataset)})"

    def _is_a_setting(self, attribute: ast.Attribute, value: Value) -> bool:
        """A method that becomes a class is given what it read of its object, and not that object."""
        makers = [each for each in self.site.function.outward() if each.role is Role.MAKER]
        is_own = any(self.program.function_of[store] in makers for store in value.stores)
        return bool(makers) and self.program.is_self(attribute.value) and not is_own

    def _as_it_was(self, value: Value, node: ast.expr, code: str) -> str:
        """A step is traced late, so it gets a copy of a setting that changes after the graph took it."""
        site, program = self.site, self.program
        if (
            not site.is_stepped
            or value.stage is not Stage.ONCE
            or not isinstance(getattr(node, "ctx", None), ast.Load)
        ):
            return code
        if any(self.stages.makes(each) and program.old_name(each) for each in program.ancestors(node)):
            return code
        if site.statement in (
            program.statement_of(store) for store in value.stores if store in program.function_of
        ):
            return code

        def is_later(store: ast.AST) -> bool:
            function = program.function_of.get(store)
            if function is site.function:
                return start(store) > start(node) or (value.is_attribute and function.role is Role.MAKER)
            if value.is_attribute:
                return bool(function and function.name != "__init__" and len(value.stores) > 1)
            return bool(function and len(value.stores) > 1)

        if not any(map(is_later, value.stores)):
            return code
        return self.plan.token(site.hoist(self.plan, f"built_{value.name}", code))

    def _is_of_tensorflow(self, node: ast.AST) -> bool:
        return self._module.library_name(node).partition(".")[0] in ("tensorflow", "tf_slim")

    def _library_name(self, node: ast.expr) -> str:
        name = self.program.old_name(node)
        if name.startswith("GraphKeys."):
            return repr(name.removeprefix("GraphKeys.").lower())
        if name in ("__version__", "VERSION") and self._decides_a_branch(node):
            return repr(_LAST_VERSION)
        if name == "AUTO_REUSE":
            return "True"
        try:
            return name_today(f"tensorflow.{name}".rstrip("."))
        except UntranslatableError as error:
            return library_calls.unless_it_never_existed(self, node, error)

    def _decides_a_branch(self, node: ast.expr) -> bool:
        """The port is of the branch that TensorFlow 1 took."""
        tests = (each.test for each in self.program.ancestors(node) if isinstance(each, ast.If | ast.IfExp))
        return any(node in ast.walk(test) for test in tests)

    def _weights(self, node: ast.expr) -> str:
        site, listings = self.site, self.program.seen.listings[node]
        if not (
            site.is_stepped and site.function.builds_object and site.function.cls and own_parts(listings)
        ):
            return f"kept.weights_of({self.plan.token(Listed(node))})"
        name = next((f"all_{value.name}" for value in self.stages.written(site.statement)), "all_weights")
        cls, own = site.function.cls.name, self.plan.token(Listed(node, is_own_part=True))
        holders = site.hoist(self.plan, name, f'{cls}.{name} = [*getattr({cls}, "{name}", []), {own}]')
        site.before[-1].above.append("# The graph's collection held the weights of the earlier objects too")
        trainable = ", trainable=True" * all(weight.is_trainable for weight in listings[-1].weights)
        return f"kept.weights_of({self.plan.token(holders)}{trainable})"

    def _lists_weights(self, node: ast.AST) -> bool:
        if self.stages.is_listed_in_place(node):
            return True
        if node in self.stages.saved_lists and node in self.program.seen.listings:
            return True
        if node not in self.program.seen.listings or self.stages.of(node) is not Stage.STEP:
            return False
        if value := self.program.values.get(node):  # a part of a result, whose other parts may need feeds
            statements = (
                self.program.statement_of(store)
                for store in value.stores
                if store in self.program.function_of
            )
            return any(self.stages.makes(getattr(each, "value", each)) for each in statements)
        if isinstance(node, ast.ListComp):
            tests = [each for loop in node.generators for test in loop.ifs for each in ast.walk(test)]
            is_by_name = any(isinstance(each, ast.Attribute) and each.attr == "name" for each in tests)
            return is_by_name and not self._are_roles(
                [each.value for each in tests if isinstance(each, ast.Constant)]
            )
        method = getattr(getattr(node, "func", None), "attr", "")
        return isinstance(node, ast.Call) and (
            self.program.old_name(node) in WEIGHT_LISTS or method == "get_collection"
        )

    def _are_roles(self, words: list[object]) -> bool:
        """Such as "bias", which the names of the weights still have. They no longer have their scopes."""
        names = [weight.name.rpartition("/") for weight in self.program.seen.weights if not weight.is_slot]
        return bool(words) and all(
            any(str(word) in own for _, _, own in names)
            and not any(str(word) in scope for scope, _, _ in names)
            for word in words
        )

    def _call(self, call: ast.Call) -> str:
        if (code := graph_calls.code(self, call)) is not None:
            return code
        if self._is_of_tensorflow(call.func):
            return library_calls.code(self, call)
        if self.site.is_stepped and self.stages.of(call) is Stage.ONCE and self._has_an_effect(call):
            return calls.hoisted(self, call)
        return calls.code(self, call)

    def _has_an_effect(self, call: ast.Call) -> bool:
        """Whether a plain call in a step's statement must still happen once, and in its old turn."""
        is_argument = any(map(self.stages.makes, self.program.ancestors(call)))
        return not is_argument and (self.stages.makes(call) or "rand" in self.program.source(call.func))

    def reached_weights(self, node: ast.AST) -> bool:
        """Whether a run saw a cell or a layer make its weights here, which it will now do in a trace."""
        inside = set(own_nodes(node))
        weights = self.program.seen.weights
        return any(
            place.node in inside
            for each in weights
            if each.owner in ("cell", "layer")
            for place in each.built_at
        )
