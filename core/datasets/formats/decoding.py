"""Bytes to text, in the encoding that the user names or that chardet detects."""

import io
import re
from collections.abc import Iterator
from itertools import chain, filterfalse, islice, repeat
from typing import IO

from ...domain import TraitscopeError
from ..report import Tally
from . import limits
from .files import BLOCK, FIRST_BLOCK, SourceFile, check_whole, gathered


def check_encoding(name: str) -> None:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError) as error:
        raise TraitscopeError(f"Unknown encoding '{name}'. Try utf-8, cp1252 or sjis.") from error


def detected(file: SourceFile) -> str:
    """chardet reads only a sample: the first lines, and those with accents, however late."""
    import chardet

    if file.encoding is None:
        lines = next(blocks := file.blocks(), b"").splitlines(True)
        sample = b"".join(lines[:100])
        for block in filterfalse(bytes.isascii, chain([b"".join(lines[100:])], blocks)):
            sample += b"".join(line for line in block.splitlines(True) if not line.isascii())
            if len(sample) > chardet.DEFAULT_MAX_BYTES:
                break
        era, widen = chardet.EncodingEra.MODERN_WEB, not sample.isascii()
        found = chardet.detect(sample, encoding_era=era, prefer_superset=widen)
        file.encoding = (found["encoding"] or "").lower()
    return file.encoding


def text_blocks(file: SourceFile, given: str | None, tally: Tally | None = None) -> Iterator[str]:
    """Whole lines, ending in line feeds. `given` is None where the user has no --encoding."""
    remedy = "save it as UTF-8" + ("." if given is None else ", or set --encoding.")
    if not (encoding := given or detected(file)):
        raise TraitscopeError(f"{file.name} seems to be a binary file. If it is text, {remedy}")
    check_encoding(encoding)

    def pieces(stream: IO[bytes]) -> Iterator[str]:
        text, sizes = io.TextIOWrapper(stream, encoding), chain([FIRST_BLOCK], repeat(BLOCK))
        while block := text.read(next(sizes)):
            quotes = block.count('"')  # a text in quotes may span lines, and is not cut
            for line in islice(iter(lambda: text.readline(limits.WHOLE_FILE_BYTES), ""), 2_000):
                check_whole(file.name, len(block := block + line))
                if (quotes := quotes + line.count('"')) % 2 == 0:
                    break
            yield block.removeprefix("\ufeff")

    doubt = None if given or encoding.startswith(("utf", "ascii")) else tally
    try:
        for block in file.read(pieces):
            if doubt and not block.isascii():
                words = {m[1]: m[0] for m in re.finditer(r"\w{0,12}([^\0-\x7f])\w{0,12}", block)}
                examples = f"If any of '{' '.join(islice(words.values(), 8))}' looks wrong"
                doubt.remark(f"{file.name} was read as {encoding}. {examples}, {remedy}")
                doubt = None
            yield block
    except UnicodeError as error:
        raise TraitscopeError(f"{file.name} is not {encoding} text throughout: {remedy}") from error


def whole_text(file: SourceFile, given: str | None, tally: Tally | None = None) -> str:
    return gathered(file.name, map(str.encode, text_blocks(file, given, tally))).decode()
