"""Rows of a random schema, and a random way to partition them."""

import datetime
import random
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import pyarrow as pa

EPOCH = datetime.datetime(1970, 1, 1)
LETTERS = "abcxyz 019/%=+é中😀"


def _text(chance: random.Random) -> str:
    return "".join(chance.choices(LETTERS, k=chance.choice([1, 3, 15, 17, 40])))


def _moment(chance: random.Random) -> datetime.datetime:
    return EPOCH + datetime.timedelta(microseconds=chance.randint(-(10**15), 4 * 10**15))


def _decimal(digits: int, scale: int) -> Callable[[random.Random], Decimal]:
    return lambda chance: Decimal(f"{chance.randint(1 - 10**digits, 10**digits - 1)}E-{scale}")


PRIMITIVES: dict[pa.DataType, Callable[[random.Random], Any]] = {
    pa.bool_(): lambda chance: chance.random() < 0.5,
    pa.int32(): lambda chance: chance.randint(-(2**31), 2**31 - 1),
    pa.int64(): lambda chance: chance.randint(-(2**63), 2**63 - 1),
    pa.float32(): lambda chance: chance.uniform(-1e6, 1e6),
    pa.float64(): lambda chance: chance.uniform(-1, 1) * 10.0 ** chance.randint(-30, 30),
    pa.decimal128(9, 2): _decimal(9, 2),
    pa.decimal128(15, 6): _decimal(15, 6),
    pa.date32(): lambda chance: _moment(chance).date(),
    pa.timestamp("us"): _moment,
    pa.timestamp("us", "UTC"): lambda chance: _moment(chance).replace(tzinfo=datetime.timezone.utc),
    pa.string(): _text,
    pa.binary(): lambda chance: chance.randbytes(chance.choice([1, 8, 20])),
}
PARTITION_VALUES: dict[pa.DataType, list[Any]] = {
    pa.int32(): [-1, 0, 7, None],
    pa.string(): ["a", "b c", "中", None],
    pa.date32(): [datetime.date(1969, 12, 31), datetime.date(2024, 2, 29), None],
    pa.bool_(): [False, True],
}


def _random_type(chance: random.Random, depth: int) -> pa.DataType:
    shape = chance.choices(["primitive", "struct", "list", "map"], [7, 2, 1, 1])[0] if depth < 3 else "primitive"
    if shape == "struct":
        return pa.struct([(f"m{i}", _random_type(chance, depth + 1)) for i in range(chance.randint(1, 3))])
    element = chance.choice(list(PRIMITIVES))
    return {"primitive": element, "list": pa.list_(element), "map": pa.map_(pa.string(), element)}[shape]


def _random_value(chance: random.Random, kind: pa.DataType) -> Any:
    if chance.random() < 0.15:
        return None
    if pa.types.is_struct(kind):
        return {member.name: _random_value(chance, member.type) for member in kind}
    if pa.types.is_map(kind):
        return [(f"k{i}", _random_value(chance, kind.item_type)) for i in range(chance.randint(0, 2))]
    if pa.types.is_list(kind):
        return [_random_value(chance, kind.value_type) for _ in range(chance.randint(0, 2))]
    return PRIMITIVES[kind](chance)


@dataclass
class RandomTable:
    schema: pa.Schema
    partition_by: list[str]
    chance: random.Random

    @staticmethod
    def make(chance: random.Random) -> "RandomTable":
        partitions = [(f"p{i}", chance.choice(list(PARTITION_VALUES))) for i in range(chance.randint(0, 2))]
        columns = [(f"c{i}", _random_type(chance, 1)) for i in range(chance.randint(2, 8))] + partitions
        chance.shuffle(columns)
        return RandomTable(pa.schema(columns), [name for name, _ in partitions], chance)

    def rows(self, count: int) -> pa.Table:
        def value(field: pa.Field) -> Any:
            if field.name in self.partition_by:
                return self.chance.choice(PARTITION_VALUES[field.type])
            return _random_value(self.chance, field.type)

        return pa.table({field.name: [value(field) for _ in range(count)] for field in self.schema}, self.schema)
