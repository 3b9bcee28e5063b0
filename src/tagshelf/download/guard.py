"""Keeping addresses that others wrote away from the user's own machine and network."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

_NAT64, _GLOBAL_UNICAST = ip_network("64:ff9b::/96"), ip_network("2000::/3")


class Failure(Exception):
    """Why one address was not downloaded. The others go on."""


async def resolve(host: str, port: int, allow_private: bool) -> list[str]:
    """The host's addresses. Connect to these and never to the name, whose answer may change."""
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        raise Failure("its host was not found") from error
    addresses = list(dict.fromkeys(str(answer[4][0]) for answer in found))
    if not allow_private and not all(map(is_public, addresses)):
        raise Failure("it leads to a private or local address, which needs --allow-private")
    return addresses


def is_public(written: str) -> bool:
    address = ip_address(written)
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[12:]) if address in _NAT64 else None
        if inside := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inside))
        return address.is_global and address in _GLOBAL_UNICAST
    return address.is_global and not address.is_multicast
