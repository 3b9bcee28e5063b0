import os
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


def test_onnx_runtime_keeps_no_device_id_or_events_to_send(tmp_path):
    code = "from tagshelf.cli.process import tune_process; tune_process(); import onnxruntime"
    inherited = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"}
    home = dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(tmp_path))
    subprocess.run([sys.executable, "-c", code], check=True, env=inherited | home)
    assert not list(tmp_path.iterdir())
