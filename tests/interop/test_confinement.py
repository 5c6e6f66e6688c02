"""Whatever paths are planted in metadata, a sync writes and deletes only its targets' own files."""

import json
import os
import shutil
import uuid

import pyarrow.parquet as pq
import pytest

from support.program import DONE, REFUSED
from support.readers import read, rows_of
from support.tables import METADATA_FOLDERS, append_delta, append_parquet, fingerprint, sample
from support.tamper import edit_delta_log, edit_json, iceberg_metadata

LONG_AGO = 1_000_000_000
EXPIRE = ("--retention", "0", "--max-versions", "1")


@pytest.fixture
def table(tmp_path):
    """A Parquet folder, which every format can be a target of, and beside it someone's files."""
    append_parquet(tmp_path / "t", sample(0, 10), ["city"])
    (tmp_path / "other").mkdir()
    for name in ("victim", "rows.parquet", "deletion_vector_1.bin", f"{uuid.uuid4()}-xt1-m0.avro", "v1.metadata.json"):
        (tmp_path / "other" / name).write_text("precious")
    age(tmp_path)
    return tmp_path / "t"


def age(folder):
    for file in folder.rglob("*"):
        os.utime(file, (LONG_AGO, LONG_AGO), follow_symlinks=False)


def others(table, target):
    """Every file but the target's."""
    own = (f"t/{METADATA_FOLDERS[target]}/", f"t/_xtkit/{target.lower()}/")
    return {name: file for name, file in fingerprint(table.parent).items() if not name.startswith(own)}


def sync_leaves_others(sync, table, target, *flags, status=DONE):
    before = others(table, target)
    run = sync(table, target, "--sourceformat", "PARQUET", *EXPIRE, *flags, status=status)
    assert others(table, target) == before
    return run


def grow(table, commit=1):
    append_parquet(table, sample(10 * commit, 10 * commit + 10), ["city"])


@pytest.mark.parametrize("target", METADATA_FOLDERS)
@pytest.mark.parametrize("link", ["{folder}", "_xtkit", "_xtkit/{side}", "_xtkit/{side}/staging"])
def test_a_folder_that_is_a_link_is_refused(sync, table, target, link):
    path = table / link.format(folder=METADATA_FOLDERS[target], side=target.lower())
    (table.parent / "other/empty").mkdir()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(table.parent / "other/empty")
    (message,) = sync_leaves_others(sync, table, target, status=REFUSED).errors
    assert f"{path} is a link" in message
    assert "--targetpath" in message


def test_the_root_may_be_a_link(sync, table):
    (table.parent / "link").symlink_to(table)
    sync(table.parent / "link", "DELTA,ICEBERG,HUDI", "--verify")


@pytest.mark.parametrize(
    ("target", "hint"), [("DELTA", "_delta_log/_last_checkpoint"), ("ICEBERG", "metadata/version-hint.text")]
)
def test_a_hint_that_is_a_link_is_replaced_and_not_followed(sync, table, target, hint):
    sync(table, target)
    (table / hint).unlink(missing_ok=True)
    (table / hint).symlink_to(table.parent / "other/victim")
    sync_leaves_others(sync, table, target)
    assert not (table / hint).is_symlink()


def test_expiry_does_not_follow_icebergs_paths(sync, table):
    sync(table, "ICEBERG")
    victims = [str(file) for file in (*table.parent.glob("other/*"), *table.glob("city=*/*"))]

    def plant(metadata):
        metadata["metadata-log"] = [{"timestamp-ms": 1, "metadata-file": victim} for victim in victims]
        metadata["properties"] |= {
            key: str(table.parent / "other") for key in ("write.metadata.path", "write.data.path")
        }
        metadata["snapshots"][:0] = (
            metadata["snapshots"][0] | {"snapshot-id": i + 1, "timestamp-ms": 1, "manifest-list": victim}
            for i, victim in enumerate(victims)
        )

    edit_json(iceberg_metadata(table), plant)
    for commit in 1, 2, 3:
        age(table / "metadata")
        grow(table, commit)
        sync_leaves_others(sync, table, "ICEBERG")
    assert not (table / "metadata/v1.metadata.json").exists()
    assert read("ICEBERG", table) == rows_of(sample(0, 40))


def test_clean_up_does_not_follow_deltas_paths(sync, table):
    sync(table, "DELTA")
    victims = ["../other/victim", str(table.parent / "other/rows.parquet"), "_xtkit/delta/../../../other/rows.parquet"]
    vector = {"storageType": "p", "pathOrInlineDv": f"file://{table.parent}/other/deletion_vector_1.bin", "offset": 1}
    removal = {
        "deletionTimestamp": 1,
        "dataChange": False,
        "deletionVector": vector | {"sizeInBytes": 1, "cardinality": 1},
    }
    edit_delta_log(
        table, lambda actions: actions.__setitem__(slice(2, 2), ({"remove": removal | {"path": v}} for v in victims))
    )
    (table / "_xtkit/delta/rows.parquet").symlink_to(table.parent / "other/rows.parquet")
    for commit in range(1, 21):
        age(table / "_delta_log")
        grow(table, commit)
        sync_leaves_others(sync, table, "DELTA")
    assert not (table / f"_delta_log/{0:020}.json").exists()
    assert not (table / "_xtkit/delta/rows.parquet").is_symlink()


def plant_decision(table, step):
    """An unfinished commit of the Hudi target, whose steps the next sync takes."""
    follows = max(table.glob(".hoodie/*.replacecommit")).stem
    head = {"format": 1, "time": str(int(follows) + 1), "follows": follows, "steps": [step, {"create": "done"}]}
    (table / f"_xtkit/hudi/versions/{1:020}").write_text(json.dumps(head) + "\nplanted")


@pytest.mark.parametrize("kind", ["create", "replace", "delete", "retire"])
@pytest.mark.parametrize(
    "path",
    ["../../other/victim", "../city=NYC/.hoodie_partition_metadata", "{other}/victim", "link/victim", "link/new"],
)
def test_the_steps_of_a_hudi_commit_stay_inside(sync, table, kind, path):
    sync(table, "HUDI")
    (table / ".hoodie/link").symlink_to(table.parent / "other")
    plant_decision(table, {kind: path.format(other=table.parent / "other"), "size": 7})
    if path == "link/victim":
        assert ".hoodie/link is a link" in sync_leaves_others(sync, table, "HUDI", status=REFUSED).errors[0]
    else:
        sync_leaves_others(sync, table, "HUDI", status=None)


@pytest.mark.parametrize("make_link", [os.link, os.symlink])
def test_a_staged_file_that_is_a_link_keeps_its_time(sync, table, make_link):
    sync(table, "HUDI")
    make_link(table.parent / "other/victim", table / "_xtkit/hudi/planted")
    plant_decision(table, {"create": "copy", "staged": "planted"})
    sync_leaves_others(sync, table, "HUDI", status=None)
    assert not (table / ".hoodie/copy").samefile(table.parent / "other/victim")


def test_a_marker_cannot_claim_a_sources_file(sync, tmp_path):
    name, table = str(uuid.uuid4()), tmp_path / "t"
    (table / "metadata").mkdir(parents=True)
    for file in f"{name}.parquet", f"{name}-xt1-d0.parquet":
        pq.write_table(sample(0, 5), table / "metadata" / file)
    sync(table, "ICEBERG")
    (table / f"_xtkit/iceberg/staging/1_{name}").touch()
    for commit in 1, 2:
        pq.write_table(sample(0, 5), table / f"metadata/{commit}.parquet")
        assert not sync(table, "ICEBERG", *EXPIRE).warnings
    assert len(list(table.glob(f"metadata/{name}*"))) == 2


@pytest.mark.parametrize("key", ["commit", "previous"])
def test_the_ids_in_our_state_are_no_paths(sync, table, key):
    sync(table, "ICEBERG")
    (table / "_xtkit/iceberg/memo-").mkdir()

    def plant(metadata):
        state = json.loads(metadata["properties"]["xtkit.state"])
        (table / f"_xtkit/iceberg/staging/1_{state['commit']}").touch()
        metadata["properties"]["xtkit.state"] = json.dumps(state | {key: "/../../../../other/victim"})

    edit_json(iceberg_metadata(table), plant)
    grow(table)
    sync_leaves_others(sync, table, "ICEBERG")
    assert read("ICEBERG", table) == rows_of(sample(0, 20))


@pytest.mark.parametrize(("target", "folder"), [("ICEBERG", "_xtkit/iceberg"), ("HUDI", ".hoodie")])
def test_a_source_that_lists_a_file_among_the_targets_is_refused(sync, tmp_path, target, folder):
    table = tmp_path / "t"
    append_delta(table, sample(0, 10))
    (table / folder).mkdir(parents=True)
    shutil.move(next(table.glob("*.parquet")), table / folder / "rows.parquet")
    edit_delta_log(table, lambda actions: actions[-1]["add"].update(path=f"{folder}/rows.parquet"))
    (message,) = sync(table, target, status=REFUSED).errors
    assert f"{folder}/rows.parquet lies among a target's own files" in message
    assert read("DELTA", table) == rows_of(sample(0, 10))
