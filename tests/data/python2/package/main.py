import subprocess
import sys

import lib.model
from lib import scale

print lib.model.width(7), scale(9)
sys.stdout.flush()
subprocess.check_call([sys.executable, "child.py"])
