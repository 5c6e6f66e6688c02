"""The source's own clean-up, run by Spark, leaves its targets readable."""

import os
import time

from support.readers import read, rows_of, without_hudi_columns
from support.tables import append_delta, sample

DAY = 24 * 3600


def age(folder, days):
    """Makes every file look that much older."""
    for path in folder.rglob("*"):
        then = min(path.stat().st_mtime, time.time()) - days * DAY
        os.utime(path, (then, then))


def data_files(table):
    return {path for path in table.rglob("*.parquet") if not {"_delta_log", "_xtkit"} & set(path.parts)}


def test_deltas_vacuum(sync, spark, tmp_path):
    table = tmp_path / "t"
    append_delta(table, sample(0, 6), ["city"])
    sync(table, "ICEBERG,HUDI")
    age(table, 8)
    spark.sql(f"DELETE FROM delta.`{table}` WHERE id = 0")
    sync(table, "ICEBERG,HUDI")
    for days_at_rest in (0, 8):
        age(table, days_at_rest)
        assert sync(table, "ICEBERG,HUDI").target("ICEBERG")["versionBefore"] is not None
        spark.sql(f"VACUUM delta.`{table}`")
        assert read("ICEBERG", table) == rows_of(sample(1, 6))
        assert spark.read("ICEBERG", table) == spark.read("HUDI", table) == rows_of(sample(1, 6))
    assert not (table / "metadata/v1.metadata.json").exists()


def test_hudis_cleaner(sync, spark, people):
    options = {
        "hoodie.table.name": "people",
        "hoodie.write.table.version": "6",
        "hoodie.write.auto.upgrade": "false",
        "hoodie.embed.timeline.server": "false",
        "hoodie.metadata.enable": "false",
        "hoodie.datasource.write.operation": "insert_overwrite",
        "hoodie.datasource.write.partitionpath.field": "city",
        "hoodie.datasource.write.hive_style_partitioning": "true",
        "hoodie.cleaner.policy": "KEEP_LATEST_FILE_VERSIONS",
        "hoodie.cleaner.fileversions.retained": "1",
    }
    sync(people, "ICEBERG,DELTA")
    before = data_files(people)
    row = spark.session.sql("SELECT 9 AS id, 'Ida' AS name, 50 AS age, 'NYC' AS city, '2024-01-01' AS create_ts")
    row.write.format("hudi").options(**options).mode("append").save(f"file:{people}")
    assert before - data_files(people)
    sync(people, "ICEBERG,DELTA")
    rows = without_hudi_columns(spark.read("HUDI", people))
    assert [row["name"] for row in rows if row["city"] == "NYC"] == ["Ida"]
    for target in ("ICEBERG", "DELTA"):
        assert without_hudi_columns(spark.read(target, people)) == rows


def test_icebergs_expiry_and_orphan_removal(sync, spark):
    table = spark.warehouse / "db/cleaned"
    spark.sql("CREATE TABLE iceberg.db.cleaned (id int) USING iceberg")
    spark.sql("INSERT INTO iceberg.db.cleaned VALUES (1)")
    sync(table, "DELTA,HUDI")
    spark.sql("INSERT OVERWRITE iceberg.db.cleaned VALUES (2)")
    sync(table, "DELTA,HUDI")
    (table / "data/orphan.parquet").touch()
    age(table, 8)
    spark.sql("CALL iceberg.system.expire_snapshots('db.cleaned', TIMESTAMP '2999-01-01 00:00:00', 1)")
    spark.sql("CALL iceberg.system.remove_orphan_files('db.cleaned')")
    assert len(data_files(table)) == 1
    for target in ("DELTA", "HUDI"):
        assert without_hudi_columns(spark.read(target, table)) == [{"id": 2}]
    assert sync(table, "DELTA,HUDI").target("DELTA")["mode"] != "full"
