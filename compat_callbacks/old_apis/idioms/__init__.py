"""Every old idiom, by topic. `migration_guide/idioms.md` is written from these entries by `make guide`."""

from .behaviour import *
from .callbacks import *
from .early import *
from .files import *
from .idiom import ALL_STEPS as ALL_STEPS
from .idiom import IDIOMS as IDIOMS
from .idiom import STEPS as STEPS
from .idiom import Idiom as Idiom
from .idiom import Step as Step
from .idiom import last_with_rules as last_with_rules
from .layers import *
from .libraries import *
from .names import *
from .native import *
from .optimizers import *
from .tensorflow import *
from .tensors import *
from .training import *
