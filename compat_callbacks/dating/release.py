"""What a program was written for."""

from dataclasses import dataclass, field
from typing import Literal

from ..errors import BadInputError
from ..old_apis.behaviours import BEHAVIOURS, Behaviour
from ..old_apis.versions import KERAS_VERSION, TENSORFLOW_VERSION

Api = Literal["keras", "tf.keras"]


@dataclass(frozen=True)
class Release:
    tensorflow: str = TENSORFLOW_VERSION
    keras: str | None = KERAS_VERSION  # the standalone one; None where `import keras` gives TensorFlow's own
    mode: Literal["graph", "eager"] = "graph"
    api: Api | None = None  # through which the program builds its models, if it shows any
    evidence: tuple[str, ...] = field(default=(), compare=False)
    # Whether it is known to be old. If not, it may as well have been written for today's libraries.
    is_shown: bool = field(default=True, compare=False)
    # Set if the evidence conflicts. It names the option that decides, and the fields above are a guess.
    question: str = field(default="", compare=False)
    unmet_pin: str = field(default="", compare=False)  # the same, should a library import `keras` after all
    today: str = ""  # the name of one of today's libraries, which needs no evidence
    python: int = 3
    python_doubt: str = field(default="", compare=False)  # set if nothing shows the Python, and it may matter

    @property
    def is_standalone(self) -> bool:
        return self.api == "keras" and self.keras is not None

    @property
    def is_version_1(self) -> bool:
        """Whether it is TensorFlow 1, or standalone Keras on either TensorFlow."""
        return self.keras is not None

    def trains_like(self, other: "Release") -> bool:
        return all(self.had(behaviour) == other.had(behaviour) for behaviour in BEHAVIOURS)

    def had(self, behaviour: Behaviour, standalone: bool | None = None) -> bool:
        """For the program's own Keras, or else for an object that is, or is not, from `import keras`."""
        if self.tensorflow in behaviour.tensorflow or (behaviour.in_graph_mode and self.mode == "graph"):
            return True
        if self.keras and (self.api == "keras" if standalone is None else standalone):
            return self.keras in behaviour.keras
        return self.tensorflow in behaviour.tf_keras

    def settled(self) -> "Release":
        if self.question:
            raise BadInputError(self.question)
        return self

    def __str__(self) -> str:
        if self.today:
            return self.today
        name = f"TensorFlow {self.tensorflow}" + f" with Keras {self.keras}" * self.is_standalone
        name += " on Python 2" * (self.python == 2)
        return f"{name} ({'; '.join(self.evidence) or 'the default'})"


# Today's two Kerases.
TF_KERAS = Release("2.15.1", None, "eager", today="tf-keras")
KERAS_3 = Release("2.16", None, "eager", today="Keras 3")
