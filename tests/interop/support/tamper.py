"""Changes a target's metadata behind xtkit's back, as a faulty converter would have written it."""

import gzip
import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import fastavro

Edit = Callable[[Any], object]
HFILE_BLOCK_HEADER_BYTES = 33
UNUSED_CHECKSUM_BYTES = 4
SYNC_KEYS = ("XTABLE_METADATA", "xtkit.state")


def edit_json(file: Path, edit: Edit) -> None:
    document = json.loads(file.read_text())
    edit(document)
    file.write_text(json.dumps(document))


def edit_delta_log(table: Path, edit: Edit) -> None:
    """`edit` changes the list of the newest commit's actions, in which statistics and the schema are parsed."""
    file = max(table.glob("_delta_log/*.json"))
    actions = [json.loads(line) for line in file.read_text().splitlines()]
    embedded = (("add", "stats"), ("metaData", "schemaString"))

    def convert(how: Callable[[Any], Any]) -> None:
        for action in actions:
            for kind, key in embedded:
                if kind in action:
                    action[kind] = action[kind] | {key: how(action[kind][key])}

    convert(json.loads)
    edit(actions)
    convert(json.dumps)
    file.write_text("".join(json.dumps(action) + "\n" for action in actions))


def iceberg_metadata(table: Path) -> Path:
    return table / f"metadata/v{(table / 'metadata/version-hint.text').read_text().strip()}.metadata.json"


def _edit_avro(file: Path, edit: Edit) -> list[Any]:
    with file.open("rb") as stream:
        reader = fastavro.reader(stream)
        records = list(reader)
    edit(records)
    header = {key: value for key, value in reader.metadata.items() if not key.startswith("avro.")}
    with file.open("wb") as stream:
        fastavro.writer(stream, json.loads(reader.metadata["avro.schema"]), records, metadata=header)
    return records


def edit_iceberg_entries(table: Path, edit: Edit, content: int = 0) -> None:
    """`edit` changes the entries of one manifest of data, or of deletes. Lengths and counts are made to match."""

    def path_of(uri: str) -> Path:
        return Path(uri.removeprefix("file://").removeprefix("file:"))

    def edit_list(manifests: list[Any]) -> None:
        manifest = next(manifest for manifest in manifests if manifest["content"] == content)
        file = path_of(manifest["manifest_path"])
        entries = _edit_avro(file, edit)
        manifest["manifest_length"] = file.stat().st_size
        for status, name in enumerate(("existing", "added")):
            manifest[f"{name}_files_count"] = sum(entry["status"] == status for entry in entries)

    def edit_snapshot(metadata: Any) -> None:
        snapshot = metadata["snapshots"][-1]
        _edit_avro(path_of(snapshot["manifest-list"]), edit_list)
        snapshot["summary"] = {key: value for key, value in snapshot["summary"].items() if not key.startswith("total-")}

    edit_json(iceberg_metadata(table), edit_snapshot)


def avro_long(value: int) -> bytes:
    rest, out = (value << 1) ^ (value >> 63), bytearray()
    while rest >= 0x80:
        out.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes([*out, rest])


def _gzip_of_size(content: bytes, size: int) -> bytes:
    """A gzip member that a file name pads to `size` bytes."""
    plain = gzip.compress(content, 9)
    padding = size - len(plain)
    assert padding >= 0
    return plain[:3] + b"\x08" + plain[4:10] + b"x" * (padding - 1) + b"\0" + plain[10:] if padding else plain


def patch_hudi_statistics(table: Path, old: bytes, new: bytes) -> None:
    """Replaces bytes with as many others in the newest log file of column_stats: in HFile blocks with no checksum."""
    file = max(table.glob(".hoodie/metadata/column_stats/.*.log.*"), key=lambda file: file.stat().st_mtime_ns)
    log = bytearray(original := file.read_bytes())
    for block in re.finditer(rb"DATABLK\*", original):
        start = block.start() + HFILE_BLOCK_HEADER_BYTES
        end = block.start() + int.from_bytes(log[start - 4 : start], "big")
        if old in (content := gzip.decompress(log[start:end])):
            end += UNUSED_CHECKSUM_BYTES  # the patched block may not compress as well
            log[start - 4 : start] = (end - block.start()).to_bytes(4, "big")
            log[start:end] = _gzip_of_size(content.replace(old, new), end - start)
    assert log != original and len(old) == len(new)
    file.write_bytes(log)


def claim_version_in_hudi(table: Path, synced_delta: Path) -> None:
    """Makes the Hudi target say that it mirrors the source's version that a Delta target does."""
    lines = map(json.loads, max(synced_delta.glob("_delta_log/*.json")).read_text().splitlines())
    keys = next(line["metaData"]["configuration"] for line in lines if "metaData" in line)
    edit_json(
        max(table.glob(".hoodie/*.replacecommit")),
        lambda commit: commit["extraMetadata"].update({key: keys[key] for key in SYNC_KEYS}),
    )
