"""Cuts and flipped bytes, and which of them a file's format gives a reader the means to notice.

That is judged by parsers that are not ours: a flipped byte is invisible only if they still take the file for whole.
"""

import io
import json
import random
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import fastavro
import pyarrow.parquet as pq

AVRO_SYNC_BYTES = 16
DELTA_COMMIT = re.compile(r"\d{20}\.json")
HADOOP_CHUNK_BYTES = 512
LOG_MAGIC = b"#HUDI#"
HUDI_REQUIRED_KEYS = (b"name", b"type", b"version", b"checksum")
HINTS = ("_last_checkpoint", "version-hint.text", "LATEST", "EARLIEST")


@dataclass(frozen=True)
class Damage:
    file: Path
    at: int
    mask: int = 0  # of the bits to flip in the byte at `at`; with none, the file is cut there

    @property
    def is_cut(self) -> bool:
        return self.mask == 0

    def applied_to(self, content: bytes) -> bytes:
        rest = b"" if self.is_cut else bytes([content[self.at] ^ self.mask]) + content[self.at + 1 :]
        return content[: self.at] + rest

    def __str__(self) -> str:
        return f"{self.file} cut at {self.at}" if self.is_cut else f"{self.file} with byte {self.at} ^ {self.mask:#x}"


def hadoop_checksums(file: Path) -> Path:
    return file.with_name(f".{file.name}.crc")


def add_hadoop_checksums(file: Path) -> None:
    content = file.read_bytes()
    chunks = (content[at : at + HADOOP_CHUNK_BYTES] for at in range(0, len(content), HADOOP_CHUNK_BYTES))
    numbers = [HADOOP_CHUNK_BYTES, *map(zlib.crc32, chunks)]
    hadoop_checksums(file).write_bytes(b"crc\0" + b"".join(number.to_bytes(4, "big") for number in numbers))


def seams(content: bytes) -> list[int]:
    """Where a cut leaves whole lines or blocks, so that the rest still parses."""
    if content.startswith(b"Obj\1"):
        found = [match.end() for match in re.finditer(re.escape(content[-AVRO_SYNC_BYTES:]), content)]
    elif content.startswith(LOG_MAGIC):
        found = [match.start() for match in re.finditer(LOG_MAGIC, content)]
    elif content.startswith((b'{"', b"#")):
        found = [at for match in re.finditer(b"\n", content) for at in match.span()]
    else:
        found = []
    return [at for at in found if 0 < at < len(content)]


def damages(file: Path, chance: random.Random, density: int, start: int = 0) -> Iterator[Damage]:
    """`density` cuts and twice as many flips from `start` on, and a few seams or, if it is dense, all."""
    content = file.read_bytes()
    if not content:
        return
    edges = [0, len(content) - 1, (len(content) - 1) // HADOOP_CHUNK_BYTES * HADOOP_CHUNK_BYTES]
    anywhere = [chance.randrange(len(content)) for _ in range(density)]
    if density == 1:
        cuts = [chance.choice(edges + anywhere), *chance.sample(seams(content), min(len(seams(content)), 1))]
    else:
        cuts = edges + anywhere + seams(content)
    yield from (Damage(file, at) for at in sorted(set(cuts)))
    for _ in range(2 * density - 1):
        yield Damage(file, chance.randrange(start, len(content)), chance.choice([1, 1, 2, 4, 8, 16, 32, 64, 128, 255]))


def _parse_lines(content: bytes) -> None:
    for line in content.splitlines():
        json.loads(line.decode())


def _parse_avro(content: bytes) -> None:
    """As Java does, which lets any bytes pass for a string."""
    list(fastavro.reader(io.BytesIO(content), handle_unicode_errors="replace"))


def _parse_hfile_blocks(content: bytes) -> None:
    """Only the gzip members within have a checksum that all of Hudi's writers fill in."""
    for block in re.finditer(rb"DATABLK\*.{25}(?=\x1f\x8b)", content, re.DOTALL):
        zlib.decompressobj(wbits=31).decompress(content[block.end() :])


def _parse_log(content: bytes) -> None:
    at = 0
    while at < len(content):
        size = int.from_bytes(content[at + 6 : at + 14], "big")
        end = at + 14 + size
        if content[at : at + 6] != LOG_MAGIC or int.from_bytes(content[end - 8 : end], "big") != size + 6:
            raise ValueError("a block is torn")
        at = end
    _parse_hfile_blocks(content)


def _parser(file: Path, original: bytes, is_data: bool) -> Callable[[bytes], object] | None:
    """None for the rest: deletion vectors and our own side files, which have checksums or are not needed."""
    if original.startswith(b"Obj\1"):
        return _parse_avro
    if original.startswith(b"PAR1"):
        if is_data:
            return lambda content: pq.read_metadata(io.BytesIO(content))
        return lambda content: pq.ParquetFile(io.BytesIO(content), page_checksum_verification=True).read()
    if original.startswith(LOG_MAGIC):
        return _parse_log
    if file.suffix == ".hfile":
        return _parse_hfile_blocks
    if file.suffix == ".properties":
        return bytes
    if original.startswith(b"{") and "_xtkit" not in file.parts:
        return _parse_lines if "_delta_log" in file.parts else lambda content: json.loads(content.decode())
    return None


def _cut_is_invisible(file: Path, left: bytes) -> bool:
    """The few files that end with no mark, and whose length nothing states. docs/hardening.md lists them."""
    if file.name == "hoodie.properties":
        return left.endswith(b"\n") and all(b"\nhoodie.table.%s=" % key in left for key in HUDI_REQUIRED_KEYS)
    if file.name.startswith("index-manifest-"):
        return _parses(_parse_avro, left)
    if re.fullmatch(r"[\d_]+\.(delta)?commit", file.name):
        return not left
    if DELTA_COMMIT.fullmatch(file.name) and left and _parses(_parse_lines, left):
        return b'"num_added_files"' not in left and not any(file.parent.glob("[0-9]*.crc"))
    return False


def _parses(parser: Callable[[bytes], object], content: bytes) -> bool:
    try:
        parser(content)
    except Exception:
        return False
    return True


def leaves_whole_actions(damage: Damage, original: bytes) -> bool:
    """Of a Delta commit. Only the sum of the log shows such damage, and not which commit has it."""
    if not DELTA_COMMIT.fullmatch(damage.file.name) or hadoop_checksums(damage.file).exists():
        return False
    return _parses(_parse_lines, damage.applied_to(original))


def is_invisible(damage: Damage, original: bytes, is_data: bool = False) -> bool:
    """Whether the damaged file is a valid one that only says something else."""
    if damage.file.name in HINTS or (hadoop_checksums(damage.file).exists() and not is_data):
        return False
    if damage.is_cut:
        return _cut_is_invisible(damage.file, damage.applied_to(original))
    parser = _parser(damage.file, original, is_data)
    return parser is not None and _parses(parser, damage.applied_to(original))
