"""`--module`: the kept parts of a converted model, in a module beside it."""

from pathlib import Path

from ..errors import BadInputError
from ..migrate.native.copies import PARTS, fill, module_in
from ..migrate.native.uses import saved_with
from ..migrate.project.writing import Change, write_all


def write_beside(new: Path, draft: Path) -> str:
    """Returns what to tell the user."""
    if not (wanted := saved_with(draft)):
        return "The model has no kept parts, so it needs no module."
    folder = new.resolve().parent
    module = module_in(PARTS, folder, [folder])
    fill(module, PARTS, wanted)
    for failure in write_all([Change(module.real, module.on_disk, module.new_content)]):
        raise BadInputError(f"{failure.path}: {failure.error}")
    return f"{module.path} has the model's kept parts. Import it before you load the model."
