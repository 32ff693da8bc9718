"""API keys: finding them, and keeping each from any address but the one it was given for."""

import os
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from ..domain import ProviderRefused, TraitscopeError

KEY_NAMES = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "compatible": "COMPATIBLE_API_KEY",
}
BOUND_ADDRESS = "COMPATIBLE_BASE_URL"
ANTHROPIC_WORKSPACE = "ANTHROPIC_WORKSPACE_ID"
KEY_VARIABLES = (*KEY_NAMES.values(), BOUND_ADDRESS, ANTHROPIC_WORKSPACE)
WORKSPACE_REMEDY = f"Set {ANTHROPIC_WORKSPACE}, or enter the workspace ID on the Models page."

_LOOKS_LIKE_A_KEY = re.compile(r"\bsk-[\w*.-]{6,}")


def clean_address(url: str) -> str:
    """Normalise a compatible server's URL, or raise if it is not usable.

    Addresses are stored with results, so one that could hold a secret is refused.
    """
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"\s", url.strip()):
        raise TraitscopeError(
            "The server's address must be a full URL, such as http://localhost:11434/v1."
        )
    if "api-version" in parts.query or "/openai/deployments/" in parts.path:
        raise TraitscopeError(
            f"Azure's address is {parts.scheme}://{parts.hostname}/openai/v1, with no deployment "
            "or version in it. Give the deployment's name as the model."
        )
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise TraitscopeError(
            "The server's address is stored with results, so it cannot hold a password or a "
            f"query. Give the key as {KEY_NAMES['compatible']} or on the Models page."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    return f"{parts.scheme}://{parts.netloc.lower()}{path}"


def bound_key_name(base_url: str) -> str:
    """Return the name under which the key for one compatible server is held."""
    return f"{KEY_NAMES['compatible']}@{clean_address(base_url)}"


class Keyring:
    """The API keys available: first those `held` in memory, then the environment's."""

    def __init__(self, held: Mapping[str, str] | None = None) -> None:
        self._held = dict(held or {})

    def find(self, provider: str, base_url: str = "") -> str:
        """Return the key for a provider, or for exactly this compatible address, or ''."""
        name = KEY_NAMES[provider]
        if provider != "compatible":
            return (self._held.get(name) or os.environ.get(name, "")).strip()
        if typed := self._held.get(bound_key_name(base_url)):
            return typed.strip()
        # The key and its address must come from one source, or one could redirect the other.
        for source in (self._held, os.environ):
            bound = source.get(BOUND_ADDRESS)
            if source.get(name) and bound and clean_address(bound) == clean_address(base_url):
                return source[name].strip()
        return ""

    def require(self, provider: str, base_url: str = "") -> str:
        """Return the key as `find` does, but raise if it is malformed or missing.

        Only a compatible server may go without a key.
        """
        key = self.find(provider, base_url)
        if not key and provider != "compatible":
            raise ProviderRefused(f"There is no key for {provider}. {key_remedy(provider)}")
        if not re.fullmatch(r"[!-~]*", key):
            raise ProviderRefused(
                f"The key for {provider} holds a space or a character that no key has. "
                + key_remedy(provider, base_url)
            )
        return key

    def workspace(self, provider: str) -> str:
        """Return the ID of the Anthropic workspace that the key acts in, or ''."""
        if provider != "anthropic":
            return ""
        given = self._held.get(ANTHROPIC_WORKSPACE) or os.environ.get(ANTHROPIC_WORKSPACE, "")
        if not re.fullmatch(r"[!-~]*", given.strip()):
            raise ProviderRefused(
                f"Anthropic's workspace ID holds a character that no ID has. {WORKSPACE_REMEDY}"
            )
        return given.strip()

    def scrub(self, text: str) -> str:
        """Remove every key from a text. Servers quote the keys that they reject."""
        known = [v for name, v in self._held.items() if name != BOUND_ADDRESS]
        known += [os.environ.get(name, "") for name in KEY_NAMES.values()]
        for key in sorted((key.strip() for key in known), key=len, reverse=True):
            if len(key) >= 4:
                text = text.replace(key, "[key]")
        return _LOOKS_LIKE_A_KEY.sub("[key]", text)


def key_remedy(provider: str, base_url: str = "") -> str:
    """Write the sentence that tells the user how to supply a provider's key."""
    names = KEY_NAMES[provider]
    if provider == "compatible":
        names += f" together with {BOUND_ADDRESS}={base_url}"
    return f"Set {names}, or enter the key on the Models page."
