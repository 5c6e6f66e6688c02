"""Spark finds our entries by name, and we find Spark's. Its own client speaks to Hive 2.3 only."""

import contextlib

import pyarrow as pa
from deltalake import write_deltalake
from pyspark.sql import SparkSession

from support.catalogs import catalogs
from support.readers import delta_rs, read, rows_of, without_hudi_columns
from support.tables import append_delta, append_iceberg, sample


@contextlib.contextmanager
def with_metastore(spark, uri):
    """Another session of the same Spark, whose own catalog is the metastore. So is its Iceberg catalog `hive`."""
    sessions, usual = spark.session._jvm.org.apache.spark.sql.SparkSession, spark.session._jsparkSession
    settings = {
        "spark.sql.catalogImplementation": "hive",
        "hive.metastore.uris": uri,
        "spark.sql.catalog.hive": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.hive.uri": uri,
        "spark.sql.catalog.hive.cache-enabled": "false",
    }
    sessions.clearActiveSession()
    sessions.clearDefaultSession()
    try:
        builder = sessions.builder()
        for key, value in settings.items():
            builder = builder.config(key, value)
        yield SparkSession(spark.session.sparkContext, builder.getOrCreate())
    finally:
        sessions.setDefaultSession(usual)
        sessions.setActiveSession(usual)
        SparkSession._activeSession = SparkSession._instantiatedSession = spark.session


@catalogs("hive2")
def test_spark_reads_our_entries_by_name(catalog, spark, delta, tmp_path):
    def rows(name, where="true"):
        session.catalog.refreshTable(name)
        return without_hudi_columns(spark.rows(session.table(name).where(where)))

    def publish(table, targets, name):
        catalog.program(table, targets, *catalog.flags, "--register-as", f"{catalog.db}.{name}_{{format}}")

    with with_metastore(spark, catalog.direct_uri) as session:
        publish(delta, "HUDI,ICEBERG", "d")
        assert rows(f"{catalog.db}.d_hudi") == rows(f"hive.{catalog.db}.d_iceberg") == rows_of(sample(0, 10))
        wider = sample(10, 12).append_column("extra", pa.array([{"a": 1}, None]))
        write_deltalake(delta, wider, mode="append", schema_mode="merge")
        publish(delta, "HUDI,ICEBERG", "d")
        assert rows(f"{catalog.db}.d_hudi") == rows(f"hive.{catalog.db}.d_iceberg") == delta_rs(delta)
        assert rows(f"{catalog.db}.d_hudi", "city = 'NYC' AND id > 3") == delta_rs(delta, "city = 'NYC' AND id > 3")

        odd = sample(0, 6).append_column("Größe", pa.array([{"1": 1, "é b": 2}] * 6))
        for name, data, targets in [("i", sample(0, 6), "DELTA,HUDI"), ("odd", odd, "DELTA")]:
            append_iceberg(tmp_path / name, data, ["city"])
            publish(tmp_path / name, targets, name)
            for target in targets.lower().split(","):
                assert rows(f"{catalog.db}.{name}_{target}") == rows_of(data)

        session.sql(f"DROP TABLE {catalog.db}.i_delta")
        assert delta_rs(tmp_path / "i") == rows_of(sample(0, 6))


@catalogs("hive2")
def test_sparks_entries_are_sources(catalog, spark, people, tmp_path):
    catalog.iceberg.create_namespace(catalog.db)
    append_delta(tmp_path / "a b%", sample(0, 10), ["city"])
    with with_metastore(spark, catalog.direct_uri) as session:
        session.sql(f"CREATE TABLE {catalog.db}.d USING delta LOCATION '{tmp_path}/a b%'")
        session.sql(f"CREATE TABLE {catalog.db}.h USING hudi LOCATION '{people}'")
        session.range(4).selectExpr("id", "id % 2 AS odd").write.partitionBy("odd").saveAsTable(
            f"{catalog.db}.p", path=str(tmp_path / "p")
        )
        session.sql(f"CREATE VIEW {catalog.db}.v AS SELECT 1 AS one")
    tables = catalog.convert("*", "ICEBERG").json["tables"]
    assert [table["sourceFormat"] for table in tables] == ["DELTA", "HUDI", "PARQUET"]
    assert spark.read("ICEBERG", tmp_path / "a b%") == rows_of(sample(0, 10))
    assert (len(read("ICEBERG", people)), len(read("ICEBERG", tmp_path / "p"))) == (6, 4)
