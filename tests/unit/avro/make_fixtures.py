"""Writes fixtures/ with fastavro: the same records under each codec, and as lines of JSON."""

import json
from pathlib import Path
from typing import Any

import fastavro

FOLDER = Path(__file__).parent / "fixtures"
TYPES: dict[str, Any] = {
    "nothing": "null",
    "flag": "boolean",
    "small": "int",
    "large": "long",
    "single": "float",
    "real": "double",
    "blob": "bytes",
    "text": "string",
    "pair": {"type": "fixed", "name": "Pair", "size": 2},
    "suit": {"type": "enum", "name": "Suit", "symbols": ["CLUBS", "HEARTS"]},
    "suits": {"type": "array", "items": "Suit"},
    "sizes": {"type": "map", "values": ["long", "null"]},
    "next": ["null", "Row"],
}
SCHEMA = {
    "type": "record",
    "name": "Row",
    "namespace": "test",
    "fields": [{"name": name, "type": kind} for name, kind in TYPES.items()],
}


def row(n: int) -> dict[str, Any]:
    return {
        "nothing": None,
        "flag": n % 2 == 1,
        "small": (-(2**31), 2**31 - 1, 0)[n % 3],
        "large": (-(2**63), 2**63 - 1, n)[n % 3],
        "single": n + 0.5,
        "real": -n - 0.1,
        "blob": b"\xff" * n,
        "text": 'é"' * n,
        "pair": b"a\xe0",
        "suit": ("CLUBS", "HEARTS")[n % 2],
        "suits": ["HEARTS"] * n,
        "sizes": {f"k{i}": i or None for i in range(n)},
        "next": row(n - 3) if n >= 3 else None,
    }


def main() -> None:
    rows = [row(n) for n in range(7)]
    for codec in ("null", "deflate", "snappy", "zstandard", "bzip2", "xz"):
        with (FOLDER / f"{codec}.avro").open("wb") as out:
            fastavro.writer(
                out, SCHEMA, rows, codec, sync_interval=200, metadata={"owner": "me"}, sync_marker=b"0123456789abcdef"
            )
    encoder = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=lambda raw: raw.decode("latin-1"))
    (FOLDER / "rows.jsonl").write_text("".join(encoder.encode(each) + "\n" for each in rows), encoding="utf-8")


if __name__ == "__main__":
    main()
