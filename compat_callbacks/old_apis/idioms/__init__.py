"""The catalogue of old idioms."""

from . import restored, unrestored
from .idiom import STEPS, Idiom, Step

IDIOMS = {
    idiom.name: idiom
    for module in (restored, unrestored)
    for idiom in vars(module).values()
    if isinstance(idiom, Idiom)
}
__all__ = ["IDIOMS", "STEPS", "Idiom", "Step"]
