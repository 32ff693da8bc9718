"""Bytes to text, in the encoding that the user names or that chardet detects."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from ...domain import Fixable, Remedy, TraitscopeError
from ..report import Tally
from . import limits
from .files import BLOCK, FIRST_BLOCK, SourceFile, check_whole, gathered

_LONGEST_ROW = 2_000  # lines
_CELL_BORDER = re.compile(rb'[\r\n\t,;"]')
# No word has a Latin letter beside one of Greek, Cyrillic, Hebrew, Arabic or Thai.
_MIXED_SCRIPTS = re.compile(r"[a-z][\u0370-\u0e7f]|[\u0370-\u0e7f][a-z]")
_SURE = 0.2  # the confidence from which chardet itself trusts a guess
_CLOSE = 0.4  # of the best guess's confidence
_MOST_OFFERED = 3
_ANOTHER = Remedy("encoding", when="If it is in another encoding")


def check_encoding(name: str) -> None:
    """Refuse the name of an encoding that Python does not know."""
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError) as error:
        raise TraitscopeError(f"Unknown encoding '{name}'. Try utf-8, cp1252 or sjis.") from error


def likely_encodings(file: SourceFile) -> list[str]:
    """List the encodings that the first megabyte may be in, which each give another text.

    chardet is sure if there is one, and there are none if the file is not text.
    """
    if file.encodings is None:
        sample = _accented_cells(file.start())
        file.encodings = _guesses(sample)
    return file.encodings


def detected(file: SourceFile) -> str:
    """The likeliest encoding of a file, which is empty if it is not text."""
    return next(iter(likely_encodings(file)), "")


def _accented_cells(start: bytes) -> bytes:
    """Each cell that is not ASCII, once: chardet's statistics use only the first 16 KB."""
    if start.isascii() or b"\0" in start:  # UTF-16 and UTF-32 cannot be split as bytes
        return start
    cells = dict.fromkeys(_CELL_BORDER.split(start))
    return b" ".join(cell for cell in cells if not cell.isascii())


def _guesses(sample: bytes) -> list[str]:
    """chardet's best guess, then each rival of another language that is about as likely."""
    import chardet

    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=FIRST_BLOCK,
        compat_names=False,
    )
    best = guesses[0]["encoding"]
    if best is None or best.startswith(("utf", "ascii")):
        return [best.replace("ascii", "utf-8")] if best else []
    texts = {
        name: sample.decode(name, "replace") for guess in guesses if (name := guess["encoding"])
    }
    wordlike = [
        one for one in guesses if not _MIXED_SCRIPTS.search(texts.get(one["encoding"] or "", ""))
    ]
    guesses = wordlike or guesses
    if guesses[0]["confidence"] >= _SURE:
        guesses = guesses[:1]
    likely: dict[str, str] = {}
    languages = set()
    for guess in guesses:
        name = guess["encoding"]
        close = guess["confidence"] >= guesses[0]["confidence"] * _CLOSE
        # Variants for one language, such as those of Shift JIS, differ in a few signs only.
        if name and close and guess["language"] not in languages:
            likely.setdefault(texts[name], name)
            languages.add(guess["language"])
    return list(likely.values())


def text_blocks(file: SourceFile, given: str | None, tally: Tally | None = None) -> Iterator[str]:
    """Decode a file in blocks of whole lines. `given` is None where there is no --encoding."""
    if not (encoding := given or detected(file)):
        raise _refusal(f"{file.name} seems to be a binary file.", given, [_ANOTHER])
    if not given and len(likely := likely_encodings(file)) > 1:
        start = _accented_cells(file.start())
        raise _refusal(
            f"{file.name} is not UTF-8, and has too few accents to tell its encoding.",
            given,
            [
                Remedy("encoding", name, f"If it says '{_accented(start.decode(name, 'replace'))}'")
                for name in likely[:_MOST_OFFERED]
            ],
        )
    check_encoding(encoding)
    unremarked = not given and not encoding.startswith("utf")
    try:
        for block in file.read(lambda stream: _blocks(file.name, stream, encoding)):
            if tally and unremarked:
                remedies = [] if given is None else [_ANOTHER]
                words = _accented(block)
                tally.remark(f"{file.name} was read as {encoding}: '{words}'.", *remedies)
                unremarked = False
            yield block
    except UnicodeError as error:
        cause = f"{file.name} is not {encoding} text throughout."
        raise _refusal(cause, given, [_ANOTHER]) from error


def _refusal(cause: str, given: str | None, remedies: list[Remedy]) -> Fixable:
    return Fixable(f"{cause} Save it as UTF-8.", *([] if given is None else remedies))


def _accented(text: str) -> str:
    """A word for each of the first few accents in a text."""
    words = {match[1]: match[0] for match in re.finditer(r"\w{0,12}([^\0-\x7f])\w{0,12}", text)}
    return " ".join(islice(words.values(), 8))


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
