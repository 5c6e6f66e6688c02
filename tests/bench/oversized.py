"""Tables with one file that is just past a limit. The large ones are sparse or compressed, and so take little room."""

import gzip
import json
import os
import struct
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable

from support.tamper import avro_long, edit_delta_log, edit_json

from .shapes import SHAPED, SYNC_MARKER, AvroMould, Shape, ShapedIceberg, ShapedPaimon

MB = 1 << 20
DEPTH, NESTING, FIELDS, BLOCK_MB, DOCUMENT_MB, VALUES = 100, 512, 200_000, 256, 512, 10_000_000
PAST_DEPTH, PAST_NESTING, PAST_FIELDS = f"{DEPTH} levels", f"{NESTING} levels", f"{FIELDS} fields"
FOOTER_ENTRIES = 3_000_000
PAST_ENTRIES = f"{FOOTER_ENTRIES} row groups, column chunks and keys"
PAST_BLOCK, PAST_DOCUMENT, PAST_VALUES = f"{BLOCK_MB} MB", f"{DOCUMENT_MB} MB", f"{VALUES} values"


@dataclass(frozen=True)
class Oversized:
    format: str
    pattern: str  # of the file to spoil
    limit: str  # as the message has it
    spoil: Callable[[Path], Path | None]  # it returns the file to blame, if that is another

    def make(self, home: Path) -> tuple[Path, Path]:
        """The table, and the file."""
        table = SHAPED[self.format](home, Shape()).path
        file = min(table.glob(self.pattern))
        content = file.read_bytes()
        file.unlink()  # data files are links to one
        file.write_bytes(content)
        return table, self.spoil(file) or file


def _write_sparse(file: Path, head: bytes, zeros: int, tail: bytes = b"") -> None:
    with file.open("wb") as out:
        out.write(head)
        out.truncate(len(head) + zeros)
        out.seek(0, os.SEEK_END)
        out.write(tail)


def _lengthen(megabytes: int) -> Callable[[Path], None]:
    return lambda file: _write_sparse(file, file.read_bytes(), (megabytes + 1) * MB)


def _add_member(value: Callable[[], str]) -> Callable[[Path], None]:
    """To the first object of a JSON document, or of Delta's first action."""

    def spoil(file: Path) -> None:
        text = file.read_text()
        start = text.index("{", 1 if file.parent.name == "_delta_log" else 0) + 1
        file.write_text(f'{text[:start]}"extra":{value()},{text[start:]}')

    return spoil


_nest = _add_member(lambda: "[" * NESTING + "]" * NESTING)
_add_values = _add_member(lambda: "[" + "0," * VALUES + "0]")


def _deep(wrap: Callable[[int, Any], Any], leaf: Any) -> Any:
    for level in range(DEPTH + 1):
        leaf = wrap(level, leaf)
    return leaf


def _wide(field: Callable[[int], Any]) -> list[Any]:
    return [field(number) for number in range(100, 100 + FIELDS)]


def _delta_fields(fields: Callable[[], list[Any]]) -> Callable[[Path], None]:
    return lambda file: edit_delta_log(
        file.parent.parent, lambda actions: actions[1]["metaData"]["schemaString"]["fields"].extend(fields())
    )


def _iceberg_fields(fields: Callable[[], list[Any]]) -> Callable[[Path], None]:
    return lambda file: edit_json(file, lambda metadata: metadata["schemas"][0]["fields"].extend(fields()))


def _paimon_fields(fields: Callable[[], list[Any]]) -> Callable[[Path], None]:
    return lambda file: edit_json(file, lambda schema: schema["fields"].extend(fields()))


def _hudi_fields(fields: Callable[[], list[Any]]) -> Callable[[Path], None]:
    def edit(commit: Any) -> None:
        schema = json.loads(commit["extraMetadata"]["schema"])
        commit["extraMetadata"]["schema"] = json.dumps(schema | {"fields": schema["fields"] + fields()})

    return lambda file: edit_json(file, edit)


def _field(number: int, kind: Any = "long") -> dict[str, Any]:
    """Each format takes from it what it knows."""
    return {"id": number, "name": f"f{number}", "type": kind, "required": False, "nullable": True}


def _deep_structs(kind: str, leaf: str) -> Callable[[], list[Any]]:
    def wrap(level: int, inner: Any) -> Any:
        return _field(1000 + level, {"type": kind, "name": f"r{level}", "fields": [inner]})

    return lambda: [_deep(wrap, _field(999, leaf))]


def _deflated_zeros(megabytes: int) -> bytes:
    packer = zlib.compressobj(wbits=-15)
    part = packer.compress(bytes(MB)) + packer.flush(zlib.Z_FULL_FLUSH)
    return part * megabytes + packer.flush()


def _packed_block(schema: dict[str, Any]) -> Callable[[Path], None]:
    def spoil(file: Path) -> None:
        packed = _deflated_zeros(BLOCK_MB + 1)
        file.write_bytes(AvroMould(schema).header + avro_long(100) + avro_long(len(packed)) + packed + SYNC_MARKER)

    return spoil


def _stored_block(schema: dict[str, Any]) -> Callable[[Path], None]:
    size = (BLOCK_MB + 1) * MB
    head = AvroMould(schema).header.replace(b"\x0edeflate", b"\x08null") + avro_long(100) + avro_long(size)
    return lambda file: _write_sparse(file, head, size, SYNC_MARKER)


def _packed_metadata(file: Path) -> Path:
    file.unlink()
    packed = file.with_name("v1.gz.metadata.json")
    packed.write_bytes(gzip.compress(b" " * MB) * (DOCUMENT_MB + 1))
    return packed


def _long_footer(file: Path) -> None:
    size = (BLOCK_MB + 1) * MB
    _write_sparse(file, b"PAR1", size, struct.pack("<I", size) + b"PAR1")


def _footer_of(thrift: bytes) -> Callable[[Path], None]:
    def spoil(file: Path) -> None:
        file.write_bytes(b"PAR1" + thrift + struct.pack("<I", len(thrift)) + b"PAR1")

    return spoil


def _footer_of_many(field: bytes) -> Callable[[Path], None]:
    """Its one field is a list that claims too many structs, and has the room for them."""
    return lambda file: _footer_of(field + b"\xfc" + avro_long(FOOTER_ENTRIES // 2 + 1) + bytes(8 * FOOTER_ENTRIES))(
        file
    )


def _many_chunks(file: Path) -> None:
    """Row groups of the smallest chunks that are valid, so that all are kept until the limit is reached."""
    chunk, width = b"\x3c\x56\x00\x16\x00\x16\x00\x26\x00\x00\x00", 100_000
    group, count = b"\x19\xfc" + avro_long(width // 2) + chunk * width + b"\x26\x00\x00", 4 * FOOTER_ENTRIES // width
    _footer_of(b"\x49\xfc" + avro_long(count // 2) + group * count + b"\x00")(file)


def _deep_parquet(file: Path) -> None:
    kind = _deep(lambda level, inner: pa.struct({"f": inner}), pa.int64())
    pq.write_table(pa.table({"deep": pa.nulls(1, kind)}), file, store_schema=False)


def _in_checkpoint(spoil: Callable[[Path], None]) -> Callable[[Path], Path]:
    def spoil_checkpoint(commit: Path) -> Path:
        DeltaTable(commit.parent.parent).create_checkpoint()
        checkpoint = commit.with_suffix(".checkpoint.parquet")
        spoil(checkpoint)
        return checkpoint

    return spoil_checkpoint


def _large_page(file: Path) -> None:
    rows = pq.read_table(file)
    adds = rows["add"].to_pylist()
    next(filter(None, adds))["path"] = "x" * (BLOCK_MB + 1) * MB
    rows = rows.set_column(rows.column_names.index("add"), rows.field("add"), pa.array(adds, rows["add"].type))
    pq.write_table(rows, file, compression="zstd", use_dictionary=False, write_statistics=False)


def _large_log_block(base: Path) -> Path:
    """One block of Avro records, in a log of the base file's group."""
    properties = base.parent.parent / ".hoodie/hoodie.properties"
    properties.write_text(
        properties.read_text().replace("COPY_ON_WRITE", "MERGE_ON_READ") + "hoodie.table.recordkey.fields=c0\n"
    )
    group, _, instant = base.stem.split("_")
    schema = json.loads(next(properties.parent.glob("*.commit")).read_text())["extraMetadata"]["schema"]
    header = b"".join(struct.pack(">II", key, len(text)) + text.encode() for key, text in ((0, instant), (2, schema)))
    size = (DOCUMENT_MB + 1) * MB
    start = struct.pack(">III", 1, 3, 2) + header + struct.pack(">Q", size)
    body = len(start) + size + 12
    log = base.with_name(f".{group}_{instant}.log.1_0-1-1")
    _write_sparse(log, b"#HUDI#" + struct.pack(">Q", body) + start, size, struct.pack(">IQ", 0, body + 6))
    return log


def _cases(table_format: str, *rows: tuple[str, str, str, Callable[[Path], Path | None]]) -> dict[str, Oversized]:
    return {f"{table_format.title()}: {row[0]}": Oversized(table_format, *row[1:]) for row in rows}


COMMIT, METADATA, MANIFEST, INSTANT = "_delta_log/*.json", "metadata/*.json", "metadata/*-m0.avro", ".hoodie/*.commit"
SNAPSHOT, SCHEMA, ENTRIES, DATA = "snapshot/*", "schema/*", "manifest/manifest-1", "p=0/*.parquet"
OVERSIZED = (
    _cases(
        "DELTA",
        ("nesting", COMMIT, PAST_NESTING, _nest),
        ("JSON values", COMMIT, PAST_VALUES, _add_values),
        ("schema depth", COMMIT, PAST_DEPTH, _delta_fields(_deep_structs("struct", "long"))),
        ("fields", COMMIT, PAST_FIELDS, _delta_fields(lambda: _wide(_field))),
        ("a line", COMMIT, PAST_BLOCK, _lengthen(BLOCK_MB)),
        ("a checkpoint's footer", COMMIT, PAST_BLOCK, _in_checkpoint(_long_footer)),
        ("a compressed page", COMMIT, PAST_BLOCK, _in_checkpoint(_large_page)),
    )
    | _cases(
        "ICEBERG",
        ("nesting", METADATA, PAST_NESTING, _nest),
        ("JSON values", METADATA, PAST_VALUES, _add_values),
        ("schema depth", METADATA, PAST_DEPTH, _iceberg_fields(_deep_structs("struct", "long"))),
        ("fields", METADATA, PAST_FIELDS, _iceberg_fields(lambda: _wide(_field))),
        ("metadata", METADATA, PAST_DOCUMENT, _lengthen(DOCUMENT_MB)),
        ("compressed metadata", METADATA, PAST_DOCUMENT, _packed_metadata),
        ("a manifest", MANIFEST, PAST_DOCUMENT, _lengthen(DOCUMENT_MB)),
        ("a block", MANIFEST, PAST_BLOCK, _stored_block(ShapedIceberg.ENTRY)),
        ("a compressed block", MANIFEST, PAST_BLOCK, _packed_block(ShapedIceberg.ENTRY)),
    )
    | _cases(
        "HUDI",
        ("nesting", INSTANT, PAST_NESTING, _nest),
        ("schema depth", INSTANT, PAST_DEPTH, _hudi_fields(_deep_structs("record", "long"))),
        ("fields", INSTANT, PAST_FIELDS, _hudi_fields(lambda: _wide(_field))),
        ("a commit", INSTANT, PAST_DOCUMENT, _lengthen(DOCUMENT_MB)),
        ("a log block", DATA, PAST_DOCUMENT, _large_log_block),
    )
    | _cases(
        "PAIMON",
        ("nesting", SNAPSHOT, PAST_NESTING, _nest),
        ("JSON values", SNAPSHOT, PAST_VALUES, _add_values),
        ("schema depth", SCHEMA, PAST_DEPTH, _paimon_fields(_deep_structs("ROW", "BIGINT"))),
        ("fields", SCHEMA, PAST_FIELDS, _paimon_fields(lambda: _wide(lambda number: _field(number, "BIGINT")))),
        ("a manifest", ENTRIES, PAST_DOCUMENT, _lengthen(DOCUMENT_MB)),
        ("a block", ENTRIES, PAST_BLOCK, _stored_block(ShapedPaimon.ENTRY)),
        ("a compressed block", ENTRIES, PAST_BLOCK, _packed_block(ShapedPaimon.ENTRY)),
    )
    | _cases(
        "PARQUET",
        # In Thrift: an unknown struct within as many others, and a schema that is a list of so many empty structs.
        ("nesting", DATA, PAST_NESTING, _footer_of(b"\xfc" * (NESTING + 2) + bytes(NESTING + 3))),
        ("schema depth", DATA, PAST_DEPTH, _deep_parquet),
        ("fields", DATA, PAST_FIELDS, _footer_of(b"\x29\xfc" + avro_long(FIELDS // 2 + 1) + bytes(4 * FIELDS))),
        ("column chunks", DATA, PAST_ENTRIES, _many_chunks),
        ("row groups", DATA, PAST_ENTRIES, _footer_of_many(b"\x49")),
        ("keys", DATA, PAST_ENTRIES, _footer_of_many(b"\x59")),
        ("a footer", DATA, PAST_BLOCK, _long_footer),
    )
)
