"""Bytes to text, in the encoding that the user names or that chardet detects."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from ...domain import TraitscopeError
from ..report import Tally
from . import limits
from .files import BLOCK, FIRST_BLOCK, SourceFile, check_whole, gathered

_LONGEST_ROW = 2_000  # lines


def check_encoding(name: str) -> None:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError) as error:
        raise TraitscopeError(f"Unknown encoding '{name}'. Try utf-8, cp1252 or sjis.") from error


def detected(file: SourceFile) -> str:
    """The encoding of the first megabyte; empty if that is not text."""
    import chardet

    if file.encoding is None:
        era = chardet.EncodingEra.MODERN_WEB
        found = chardet.detect(
            file.start(), encoding_era=era, max_bytes=FIRST_BLOCK, compat_names=False
        )["encoding"]
        file.encoding = "utf-8" if found == "ascii" else found or ""
    return file.encoding


def text_blocks(file: SourceFile, given: str | None, tally: Tally | None = None) -> Iterator[str]:
    """Whole lines, ending in line feeds. `given` is None where the user has no --encoding."""
    remedy = "save it as UTF-8" + ("." if given is None else ", or set --encoding.")
    if not (encoding := given or detected(file)):
        raise TraitscopeError(f"{file.name} seems to be a binary file. If it is text, {remedy}")
    check_encoding(encoding)
    uncertain = not given and not encoding.startswith("utf")
    try:
        for block in file.read(lambda stream: _blocks(file.name, stream, encoding)):
            if tally and uncertain:
                words = {m[1]: m[0] for m in re.finditer(r"\w{0,12}([^\0-\x7f])\w{0,12}", block)}
                examples = f"If any of '{' '.join(islice(words.values(), 8))}' looks wrong"
                tally.remark(f"{file.name} was read as {encoding}. {examples}, {remedy}")
                uncertain = False
            yield block
    except UnicodeError as error:
        raise TraitscopeError(f"{file.name} is not {encoding} text throughout: {remedy}") from error


def whole_text(file: SourceFile, given: str | None, tally: Tally | None = None) -> str:
    return gathered(file.name, map(str.encode, text_blocks(file, given, tally))).decode()


def _blocks(name: str, stream: IO[bytes], encoding: str) -> Iterator[str]:
    """Each runs on to the end of a line that is outside quotes, so that no row is cut."""
    text, size = io.TextIOWrapper(stream, encoding), FIRST_BLOCK
    while block := text.read(size):
        quotes, size = block.count('"'), BLOCK
        for _ in range(_LONGEST_ROW):
            line = text.readline(limits.WHOLE_FILE_BYTES)
            block += line
            quotes += line.count('"')
            check_whole(name, len(block))
            if quotes % 2 == 0:
                break
        yield block.removeprefix("\ufeff")
