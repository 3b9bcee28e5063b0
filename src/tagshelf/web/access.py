"""Where a server listens, and who may call it."""

import re
import socket
from dataclasses import dataclass
from ipaddress import ip_address

from tagshelf.core.errors import InputError

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::\d*)?")


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    port: int = 0  # any free one
    token: str | None = None
    names: tuple[str, ...] = ()  # that the server also goes by, such as a proxy's

    def __post_init__(self) -> None:
        if self.token and not re.fullmatch(r"[A-Za-z0-9._~-]+", self.token):
            raise InputError(
                "The token goes into addresses, so it may hold only letters, digits and . _ ~ -"
            )
        if not self.token and not _is_loopback(self.host):
            raise InputError(
                f"Other machines could reach {self.host or 'every address'}, so a token is "
                "required. Give a long random one with --token or in TAGSHELF_TOKEN."
            )

    def answers_to(self, header: str) -> bool:
        """Whether a Host header names this server, and not a stranger's name pointed at it."""
        if not (match := _HOST.fullmatch(header.lower())):
            return False
        name = match[1] or match[2]
        if _is_loopback(name) or name in map(str.lower, (self.host, *self.names)):
            return True
        if _is_loopback(self.host):
            return False
        try:
            return bool(ip_address(name))  # only a name can be pointed elsewhere
        except ValueError:
            return name == socket.gethostname().lower()


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
