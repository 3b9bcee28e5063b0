"""What opening the encoder does to the network and the home folder, each in a new process."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

OPEN = """
from tagshelf.features.encoder import EncoderUnavailable, open_encoder
try:
    open_encoder({!r})
except EncoderUnavailable as error:
    print(error)
"""


def opened(name, home, **settings):
    home.mkdir()
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("ORT_", "HF_"))}
    env = inherited | dict.fromkeys(["HOME", "XDG_CACHE_HOME"], str(home)) | settings
    return subprocess.check_output([sys.executable, "-c", OPEN.format(name)], env=env, text=True)


def test_onnx_runtime_keeps_no_device_id_or_events_to_send(tmp_path):
    (tmp_path / "onnx").mkdir()
    for name in "onnx/model.onnx", "tokenizer.json":
        (tmp_path / name).touch()
    assert "is damaged" in opened(str(tmp_path), tmp_path / "home")  # so it was imported
    assert not list((tmp_path / "home").iterdir())


def test_being_told_to_stay_offline_is_named_as_the_cause(tmp_path):
    assert "HF_HUB_OFFLINE is set" in opened("some/model", tmp_path / "home", HF_HUB_OFFLINE="1")


def test_a_hub_that_fails_is_asked_once(tmp_path):
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        said = opened("some/model", tmp_path / "home", HF_ENDPOINT=address)
        server.shutdown()
    assert len(asked) == 1 and "503" in said
