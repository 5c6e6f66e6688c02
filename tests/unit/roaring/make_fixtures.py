"""Writes data/*.bin with pyroaring and pypaimon. test-roaring.c lists the same sets."""

from itertools import chain
from pathlib import Path

from pypaimon.deletionvectors.bitmap_deletion_vector import BitmapDeletionVector
from pyroaring import BitMap, BitMap64

SETS_32: dict[str, list[range]] = {
    "empty": [],
    "array-and-bitset": [range(0, 8192, 2), range(65536, 65536 + 8194, 2)],
    "few-runs": [range(10, 70000)],
    "mixed": [range(5, 50, 7), range(65536, 600000), range(700000, 720000, 3), range(2**32 - 1, 2**32)],
}
SET_64 = [range(3, 9, 2), range(2**32 - 100, 2**32 + 100), range(2**62, 2**62 + 1)]
PAIMON_SET = range(1, 100, 9)


def serialize(bitmap: BitMap | BitMap64) -> bytes:
    bitmap.run_optimize()
    return bytes(bitmap.serialize())


def main() -> None:
    folder = Path(__file__).parent / "data"
    for name, ranges in SETS_32.items():
        (folder / f"{name}.bin").write_bytes(serialize(BitMap(chain(*ranges))))
    (folder / "wide.bin").write_bytes(serialize(BitMap64(chain(*SET_64))))
    vector = BitmapDeletionVector()
    for position in PAIMON_SET:
        vector.delete(position)
    (folder / "paimon.bin").write_bytes(vector.serialize())


if __name__ == "__main__":
    main()
