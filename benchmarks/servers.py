"""Start a server on loopback, and read what it has cost so far. Needs Linux."""

import re
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
from measuring import Cost


@dataclass
class Server:
    port: int
    pid: int
    started: float

    def cpu(self):
        """Seconds, those of threads that have ended included."""
        # The id that clock_getcpuclockid(3) gives. /proc counts only in hundredths.
        return time.clock_gettime(~self.pid << 3 | 2)

    def cost(self):
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]
        return Cost(time.perf_counter() - self.started, self.cpu(), int(peak) / 1024)

    def client(self):
        address = f"http://127.0.0.1:{self.port}"
        return httpx.Client(base_url=address, follow_redirects=True, trust_env=False, timeout=600)


@contextmanager
def running(command, work):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [*map(str, command), "--host", "127.0.0.1", "--port", str(port)]
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile() as said,
        subprocess.Popen(command, cwd=work, stdout=subprocess.DEVNULL, stderr=said) as process,
    ):
        try:
            server = Server(port, process.pid, started)
            with server.client() as client:
                while process.poll() is None:
                    with suppress(httpx.TransportError):
                        client.get("/v1/")  # any answer will do
                        break
                    time.sleep(0.05)
                else:
                    said.seek(0)
                    sys.exit(f"{' '.join(command)} did not start:\n{said.read().decode()}")
            yield server
        finally:
            process.terminate()
