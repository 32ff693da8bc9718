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
_CELL_BORDER = re.compile(rb'[\r\n\t,;"]')
_WESTERN = "cp1252"


def check_encoding(name: str) -> None:
    """Refuse the name of an encoding that Python does not know."""
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError) as error:
        raise TraitscopeError(f"Unknown encoding '{name}'. Try utf-8, cp1252 or sjis.") from error


def detected(file: SourceFile) -> str:
    """The encoding of the first megabyte; empty if that is not text.

    With few accents, chardet finds several encodings about as likely. If Western European is one
    of them, it is taken, as few accents are usual there. Otherwise the file is marked `doubtful`.
    """
    if file.encoding is None:
        sample = _accented_cells(file.start())
        likely = _likely_encodings(sample)
        if _WESTERN in likely:
            file.encoding = _WESTERN
        elif likely:
            best = next(iter(likely))
            file.encoding = "utf-8" if best == "ascii" else best
            # Variants for one language, such as those of Shift JIS, differ in a few signs only.
            rivals = [name for name in likely if likely[name] != likely[best]]
            text = sample.decode(best, "replace")
            file.doubtful = any(sample.decode(name, "replace") != text for name in rivals)
        else:
            file.encoding = ""
    return file.encoding


def _accented_cells(start: bytes) -> bytes:
    """Each cell that is not ASCII, once: chardet's statistics use only the first 16 KB."""
    if start.isascii() or b"\0" in start:  # UTF-16 and UTF-32 cannot be split as bytes
        return start
    cells = dict.fromkeys(_CELL_BORDER.split(start))
    return b" ".join(cell for cell in cells if not cell.isascii())


def _likely_encodings(sample: bytes) -> dict[str, str | None]:
    """chardet's best guess, then those at least half as likely, each with its language."""
    import chardet

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=FIRST_BLOCK,
        compat_names=False,
    )
    least = guesses[0]["confidence"] / 2
    close = [guess for guess in guesses if guess["confidence"] >= least]
    return {guess["encoding"]: guess["language"] for guess in close if guess["encoding"]}


def text_blocks(file: SourceFile, given: str | None, tally: Tally | None = None) -> Iterator[str]:
    """Decode a file in blocks of whole lines. `given` is None where there is no --encoding."""
    remedy = "save it as UTF-8" + ("." if given is None else ", or set --encoding.")
    if not (encoding := given or detected(file)):
        raise TraitscopeError(f"{file.name} seems to be a binary file. If it is text, {remedy}")
    if not given and file.doubtful:
        raise TraitscopeError(
            f"{file.name} is not UTF-8, and has too few accents to tell whether it is {encoding}: "
            f"{remedy}"
        )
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
    """Decode a whole file, which must be small enough to hold in memory."""
    return gathered(file.name, map(str.encode, text_blocks(file, given, tally))).decode()


def _blocks(name: str, stream: IO[bytes], encoding: str) -> Iterator[str]:
    """Each runs on to the end of a line that is outside quotes, so that no row is cut."""
    text = io.TextIOWrapper(stream, encoding)
    size = FIRST_BLOCK
    while block := text.read(size):
        quotes = block.count('"')
        size = BLOCK
        for _ in range(_LONGEST_ROW):
            line = text.readline(limits.WHOLE_FILE_BYTES)
            block += line
            quotes += line.count('"')
            check_whole(name, len(block))
            if quotes % 2 == 0:
                break
        yield block.removeprefix("\ufeff")
