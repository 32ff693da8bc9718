"""Telling an address on this machine from one elsewhere."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def is_loopback(address: str) -> bool:
    """Whether a URL, or a bare `HOST:PORT`, is on this machine's loopback interface."""
    try:
        host = urlsplit(address if "://" in address else f"//{address}").hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:  # a host's name, or no address at all
        return False
