import subprocess
import sys

# As under the Microsoft Store's Python, whose executable is an alias that cannot be opened.
STORE = """
import os, sys
from tagshelf.cli.process import tune_process
vars(os).pop("confstr", None)
sys.platform, sys.executable = "win32", "no such file"
tune_process()
"""


def test_the_c_library_is_not_looked_for_on_other_systems():
    subprocess.run([sys.executable, "-c", STORE], check=True)
