"""The benchmark runs, at a tiny size. It checks each sync's counts of files by itself."""

import json

import pytest

from bench.__main__ import main


def bench(folder, *arguments):
    main([*arguments, "--folder", str(folder), "--json", str(folder / "figures.json")])
    (figures,) = json.loads((folder / "figures.json").read_text())
    return figures


@pytest.mark.parametrize(
    ("source", "targets"), [("DELTA", "ICEBERG,HUDI"), ("ICEBERG", "DELTA"), ("HUDI", "DELTA"), ("PARQUET", "DELTA")]
)
def test_scale(tmp_path, source, targets):
    figures = bench(tmp_path, "scale", source, targets, "--files", "250")
    assert list(figures["steps"]) == ["first sync", "nothing new", "100 more files", "100 replaced"]
    assert figures["written_mb"] > 0


def test_steady(tmp_path):
    figures = bench(tmp_path, "steady", "HUDI", "ICEBERG", "--files", "10", "--commits", "40")
    assert len(figures["median_seconds"]) == 20
