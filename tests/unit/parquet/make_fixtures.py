"""Writes the Parquet files in fixtures/ with pyarrow and DuckDB.

All hold the same rows. test-parquet-column.c recomputes each value from the row's number, so the formulas here and
there change together.
"""

from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

FOLDER = Path(__file__).parent / "fixtures"
ROWS = 300

SCHEMA = pa.schema(
    [
        pa.field("flag", pa.bool_()),
        pa.field("int", pa.int32(), nullable=False, metadata={"PARQUET:field_id": "7"}),
        pa.field("long", pa.int64()),
        pa.field("float", pa.float32()),
        pa.field("double", pa.float64()),
        pa.field("text", pa.string()),
        pa.field("fixed", pa.binary(3)),
        pa.field("time", pa.timestamp("us")),
        pa.field("late", pa.int64()),
        pa.field("list", pa.list_(pa.string())),
    ]
)


def scrambled(number: int, bits: int) -> int:
    """Spreads numbers over the whole signed range, so that deltas need every bit and overflow."""
    return int((number * 0x9E3779B97F4A7C15) % 2**bits - 2 ** (bits - 1))


def row(i: int) -> dict[str, Any]:
    values = {
        "flag": i % 3 == 0 or i > 200,
        "long": scrambled(i % 50, 64),
        "float": i % 16 / 4 - 1,
        "double": i / 8,
        "text": f"part-{i // 3}" if i % 11 else "",
        "fixed": bytes([1, i // 100, i % 10]),
        "time": i % 20 * 1_000_000,
        "list": [None if j == 2 else f"item-{i % 9 + j}" for j in range(i % 5)],
    }
    return {"int": scrambled(i % 40, 32), "late": i if i >= 280 else None} | ({} if i % 7 == 6 else values)


def encoded(**encodings: str) -> dict[str, Any]:
    paths = {("list.list.element" if name == "list" else name): encoding for name, encoding in encodings.items()}
    return {"use_dictionary": False, "column_encoding": paths}


NUMBERS = "DELTA_BINARY_PACKED"
LENGTHS = "DELTA_LENGTH_BYTE_ARRAY"
PREFIXES = "DELTA_BYTE_ARRAY"
DELTA = encoded(flag="RLE", int=NUMBERS, long=NUMBERS, late=NUMBERS, text=PREFIXES, fixed=PREFIXES, list=PREFIXES)
SPLIT = encoded(**dict.fromkeys(["int", "long", "float", "double", "fixed", "late"], "BYTE_STREAM_SPLIT"))
SMALL_PAGES = {"data_page_size": 200, "write_batch_size": 37}
V2 = {"data_page_version": "2.0"}

FILES: dict[str, dict[str, Any]] = {
    "plain-v1-crc": {"compression": "none", "use_dictionary": False, "write_page_checksum": True} | SMALL_PAGES,
    "plain-v2-gzip": {"compression": "gzip", "use_dictionary": False} | V2,
    "dictionary-v1-snappy": {"compression": "snappy", "version": "1.0", "use_deprecated_int96_timestamps": True},
    "dictionary-v2-zstd": {"compression": "zstd", "row_group_size": 170, "write_page_checksum": True} | V2,
    "fallback-v1-lz4": {"compression": "lz4", "dictionary_pagesize_limit": 100} | SMALL_PAGES,
    "delta-v1": {"compression": "none"} | DELTA,
    "delta-v2-snappy": {"compression": "snappy"} | DELTA | V2 | SMALL_PAGES,
    "lengths-v2": {"compression": "none"} | encoded(text=LENGTHS, list=LENGTHS) | V2 | SMALL_PAGES,
    "split-v1-zstd": {"compression": "zstd"} | SPLIT | SMALL_PAGES,
}


def write_types() -> None:
    """One row of every annotation."""
    types = {
        "u8": pa.uint8(),
        "i16": pa.int16(),
        "u64": pa.uint64(),
        "date": pa.date32(),
        "time_ms": pa.time32("ms"),
        "time_ns": pa.time64("ns"),
        "local_us": pa.timestamp("us"),
        "utc_ns": pa.timestamp("ns", "UTC"),
        "decimal": pa.decimal128(20, 3),
        "half": pa.float16(),
        "json": pa.json_(),
        "nothing": pa.null(),
        "map": pa.map_(pa.string(), pa.int32()),
    }
    table = pa.table({name: pa.nulls(1, kind) for name, kind in types.items()})
    pq.write_table(table, FOLDER / "types.parquet", compression="brotli", store_schema=False)


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    table = pa.Table.from_pylist([row(i) for i in range(ROWS)], SCHEMA)
    for name, options in FILES.items():
        pq.write_table(table, FOLDER / f"{name}.parquet", store_schema=False, **options)
    engine = duckdb.connect()
    engine.register("source", table)
    for version in ("v1", "v2"):
        engine.execute(f"COPY source TO ? (PARQUET_VERSION {version})", [str(FOLDER / f"duckdb-{version}.parquet")])
    write_types()


if __name__ == "__main__":
    main()
