"""Records expected.txt for folders with a main.py, on TensorFlow 1.15.5: python record_output.py FOLDER..."""
import contextlib
import os
import runpy
import sys
import tempfile

from keras import backend as K

import fixed_order

fixed_order.apply()
for folder in list(map(os.path.abspath, sys.argv[1:])):
    K.clear_session()
    sys.path.insert(0, folder)
    with tempfile.TemporaryDirectory() as scratch, open(os.path.join(folder, 'expected.txt'), 'w') as output:
        os.chdir(scratch)
        with contextlib.redirect_stdout(output):
            runpy.run_path(os.path.join(folder, 'main.py'), run_name='__main__')
        os.chdir(folder)
