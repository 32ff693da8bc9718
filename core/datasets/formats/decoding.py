"""Any text file as blocks of whole UTF-8 lines that end in a line feed."""

import codecs
import re
from collections.abc import Iterator

import pyarrow as pa

from ...domain import TraitscopeError
from ..report import Tally
from . import limits
from .files import SourceFile

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WESTERN = "cp1252"
_OTHERS = ["cp1251", "cp1250", "cp932", "gb18030", "cp949", "big5", "cp1253", "koi8_r", "cp1255"]
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x1a]")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")


def _as_western(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode(_WESTERN, "replace"), error.end


codecs.register_error("traitscope-western", _as_western)


def check_encoding(name: str) -> None:
    try:
        b"a".decode(name, "ignore")
    except (LookupError, ValueError) as error:
        raise TraitscopeError(
            f"Unknown encoding '{name}'. Usual ones are utf-8, utf-16, cp1252, cp1251, "
            "shift_jis and gb18030."
        ) from error


def is_binary(start: bytes) -> bool:
    sample = start[:8192]
    return not _wide_encoding(sample) and len(_CONTROL.findall(sample)) > 2 + len(sample) / 50


def text_blocks(file: SourceFile, encoding: str, tally: Tally) -> Iterator[bytes]:
    """Only the last block may end inside a line. Without `encoding`, it is worked out."""
    blocks = _whole_lines(file.name, _narrowed(file, encoding))
    legacy = ""
    for number, block in enumerate(blocks):
        if not number:
            block = block.removeprefix(codecs.BOM_UTF8)
        if legacy or not _is_utf8(block):
            legacy = legacy or _guess(file.name, block, tally)
            block = _recoded(block, legacy, tally)
        yield block


def _wide_encoding(start: bytes) -> str:
    if marked := next((name for mark, name in _MARKS if start.startswith(mark)), ""):
        return "" if marked == "utf-8" else marked
    half = len(start) / 2
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > 0.6 * half and min(even, odd) < 0.1 * half:
        return "utf-16-le" if odd > even else "utf-16-be"
    return ""


def _narrowed(file: SourceFile, encoding: str) -> Iterator[bytes]:
    """Recode a file whose encoding is known from the start; pass any other through."""
    encoding = encoding or _wide_encoding(file.start()[:8192])
    if not encoding:
        yield from file.blocks()
        return
    decoder = codecs.getincrementaldecoder(encoding)()
    try:
        for block in file.blocks():
            yield decoder.decode(block).encode()
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        raise TraitscopeError(
            f"{file.name} is truncated, or is not {encoding} text. Set --encoding to the one it "
            "was saved in."
        ) from error


def _whole_lines(name: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        # A carriage return at the very end may be half of a line end, so it waits.
        cut = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        if cut:
            yield _line_feeds(b"".join((rest, memoryview(block)[:cut])))
            rest = b""
        rest += block[cut:]
        if len(rest) > limits.WHOLE_FILE_BYTES or (
            len(rest) > limits.LINE_BYTES and rest.lstrip(codecs.BOM_UTF8)[:1] not in b"[{"
        ):
            raise line_too_long(name)
    if rest:
        yield _line_feeds(rest)


def line_too_long(name: str) -> TraitscopeError:
    return TraitscopeError(
        f"{name} has a line longer than the limit of {limits.LINE_BYTES // limits.MB} MB. "
        "A log has one event on each line."
    )


def _line_feeds(block: bytes) -> bytes:
    return block.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in block else block


def _is_utf8(block: bytes) -> bool:
    """Checked by Arrow, which needs no copy and lets other threads run."""
    buffers = [None, pa.array([0, len(block)], pa.int32()).buffers()[1], pa.py_buffer(block)]
    try:
        pa.Array.from_buffers(pa.string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _guess(name: str, block: bytes, tally: Tally) -> str:
    lines = [line for line in block.split(b"\n") if not line.isascii()][:2_000]
    if sum(map(_is_utf8, lines)) >= len(lines) / 3:
        return "utf-8"
    runs = _HIGH_RUN.findall(sample := b"\n".join(lines))
    guess = _WESTERN
    # Western text has an accent here and there; other scripts have whole words of high bytes.
    if sum(len(run) for run in runs if len(run) > 2) > sum(map(len, runs)) / 2:
        from charset_normalizer import from_bytes

        best = from_bytes(sample, cp_isolation=_OTHERS).best()
        if best is None:
            raise TraitscopeError(
                f"{name} is not UTF-8, and its encoding can't be told from its text. Set "
                "--encoding, for example to cp1251, shift_jis, gb18030 or cp949."
            )
        guess = best.encoding
    example = next(
        w for w in re.split(r"[,;\t|\n:]", sample.decode(guess, "replace")) if not w.isascii()
    )
    tally.remark(
        f"{name} is not UTF-8 and was read as {guess}. If '{example[:40]}' looks wrong, "
        "set --encoding."
    )
    return guess


def _recoded(block: bytes, encoding: str, tally: Tally) -> bytes:
    if encoding == "utf-8":
        broken = sum(not _is_utf8(line) for line in block.split(b"\n") if not line.isascii())
        tally.count("repaired", "bytes that are not UTF-8, read as Western letters", broken)
    return block.decode(encoding, "traitscope-western").encode()
