"""The benchmark runs, at a tiny size. It checks each sync's counts of files, and runs xt-verify, by itself."""

import json

import pytest

from bench.__main__ import main
from bench.figures import Figure, Sheet
from bench.measure import Sync
from bench.shelf import Shelf


@pytest.mark.parametrize(
    ("benchmark", "shrink", "rows"),
    [
        ("first", 1000, [5]),
        ("scale", 1000, [3, 3, 3, 2]),
        ("deletes", 1000, [2]),
        ("many", 100, [2]),
        ("steady", 100, [3]),
        ("commits", 10_000, [5]),
    ],
)
def test_benchmark(tmp_path, tmp_path_factory, benchmark, shrink, rows):
    cache, figures = tmp_path_factory.getbasetemp() / "bench", tmp_path / "figures.json"
    main([benchmark, f"--shrink={shrink}", f"--cache={cache}", f"--json={figures}"])
    assert [len(sheet["rows"]) for sheet in json.loads(figures.read_text())] == rows


@pytest.mark.parametrize("source_format", ["ICEBERG", "PARQUET"])
def test_a_kept_table_comes_back_as_it_was_made(tmp_path, source_format):
    shelf = Shelf(tmp_path, 1)
    source = shelf.source(source_format, 150)
    made = {path: path.read_bytes() for path in source.path.rglob("*") if path.is_file()}
    source.commit(120)
    Sync(source, "DELTA").next(270)
    shelf.source(source_format, 150)
    assert {path: path.read_bytes() for path in source.path.rglob("*") if path.is_file()} == made


def test_a_missed_limit_shows():
    row = {"Time": Figure(1.234, "s", most=1), "Gain": Figure(1.8, "x", least=1.7), "Files": Figure(12345)}
    sheet = Sheet("Run", {"A": row, "B": {"Gain": Figure(1, "x", least=1.7)}})
    assert str(sheet).splitlines() == [
        "| Run | Time | Gain | Files |",
        "|---|---|---|---|",
        "| A | **1.23 s** (≤ 1) | 1.8 x (≥ 1.7) | 12,345 |",
        "| B |  | **1 x** (≥ 1.7) |  |",
    ]
    assert len(sheet.missed()) == 2
