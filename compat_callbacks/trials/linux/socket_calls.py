"""Refuses connections to servers, since a bucket, a database or an experiment tracker has no private copy."""

import ipaddress
import os
import re
import socket
import struct
from pathlib import Path

from ...originals.cache import FETCHING_VARIABLE
from ..scratch import CONNECT
from .file_calls import FileCalls, Use
from .stop import RefusalError, Steps, Stop
from .view import View

# The system's own services, which keep nothing of the user's: names, logs, the screen and GPUs.
_SERVICES = re.compile(
    r"(/var)?/run/(nscd|systemd|dbus|nvidia)|/var/lib/sss/|/dev/log$|/tmp/(\.X11-unix|nvidia-mps)/"
)
_NAME_SERVER_PORT, _LISTENING, _LONGEST_ADDRESS = 53, "0A", 107


class SocketCalls:
    def __init__(self, view: View, files: FileCalls, links: str, allows_network: bool) -> None:
        """`links` is a folder for short names of the view's folders."""
        self._view, self._files, self._links = view, files, Path(links)
        self._allows_network = allows_network
        self._own_listeners: set[int] = set()

    def listen(self, stop: Stop) -> Steps:
        if os.path.exists(link := stop.link(stop.integer(0))):
            self._own_listeners.add(os.stat(link).st_ino)
        yield from ()

    def with_address(self, use: Use, stop: Stop) -> Steps:
        """`bind` creates, and `connect` reads."""
        address = stop.read(stop.arguments[1], max(stop.integer(2), 0)).ljust(24, b"\0")
        family = struct.unpack_from("H", address)[0]
        if family in (socket.AF_INET, socket.AF_INET6) and use is Use.READ:
            self._check_server(
                stop, address[4:8] if family == socket.AF_INET else address[8:24], address[2:4]
            )
        elif family == socket.AF_UNIX and (text := os.fsdecode(address[2:].partition(b"\0")[0])):
            place = self._view.find(os.path.join(os.readlink(stop.link(None)), text), stop.thread)
            location = self._files.location_for(use, place)
            if self._view.is_private(location):
                moved = address[:2] + self._short_name(location)
                stop.change(1, moved)
                stop.change(2, len(moved) + 1)
                yield from stop.run()
            elif place.mode and not (self._view.is_shared(location) or _SERVICES.match(location)):
                self._refuse(stop, place.path)

    def _short_name(self, location: str) -> bytes:
        if len(os.fsencode(location)) > _LONGEST_ADDRESS:
            self._links.mkdir(exist_ok=True)
            link = self._links / str(len(os.listdir(self._links)))
            link.symlink_to(os.path.dirname(location))
            location = str(link / os.path.basename(location))
        if len(os.fsencode(location)) > _LONGEST_ADDRESS:
            raise RefusalError(
                "make a socket, for which the scratch folder's path is too long. Shorten TMPDIR"
            )
        return os.fsencode(location)

    def _check_server(self, stop: Stop, packed_host: bytes, packed_port: bytes) -> None:
        host, port = ipaddress.ip_address(packed_host), int.from_bytes(packed_port, "big")
        host = getattr(host, "ipv4_mapped", None) or host
        protocol = os.getxattr(stop.link(stop.integer(0)), "system.sockprotoname")
        # Programs connect a UDP socket to look up a name, or to learn their own address.
        if port == _NAME_SERVER_PORT or protocol.startswith(b"UDP"):
            return
        if not (host.is_loopback or host.is_unspecified) or _listeners(stop, port) - self._own_listeners:
            self._refuse(stop, f"{host}, port {port}")

    def _refuse(self, stop: Stop, server: str) -> None:
        variables = Path(f"/proc/{stop.thread}/environ").read_bytes().split(b"\0")
        if not self._allows_network and f"{FETCHING_VARIABLE}=1".encode() not in variables:
            raise RefusalError(f"{CONNECT} {server}")


def _listeners(stop: Stop, port: int) -> set[int]:
    tables = (Path(f"/proc/{stop.thread}/net", name) for name in ("tcp", "tcp6"))
    rows = [line.split() for table in tables if table.exists() for line in table.read_text().splitlines()[1:]]
    return {int(row[9]) for row in rows if row[3] == _LISTENING and int(row[1].partition(":")[2], 16) == port}
