"""Tells an address on this machine from a remote one."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(address: str) -> bool:
    """Return whether a URL, or a bare `HOST:PORT`, is on the loopback interface."""
    try:
        host = urlsplit(address if "://" in address else f"//{address}").hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:  # a host's name, or no address at all
        return False
