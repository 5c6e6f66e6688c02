"""Hive's and Glue's entries: columns, partitions, and tables of other formats than Iceberg."""

import json

import pyarrow as pa
from deltalake import DeltaTable, write_deltalake

from support.catalogs import on_metastores, registration
from support.program import REFUSED
from support.readers import read, rows_of, without_hudi_columns
from support.tables import append_delta, append_parquet, fingerprint, sample

COLUMNS = [("id", "bigint"), ("name", "string"), ("score", "double"), ("seen", "timestamp"), ("city", "string")]


def spark_schema(entry):
    count = int(entry.parameters["spark.sql.sources.schema.numParts"])
    parts = [value for key, value in entry.parameters.items() if key.startswith("spark.sql.sources.schema.part.")]
    assert len(parts) == count and max(map(len, parts)) <= 4000
    return json.loads("".join(entry.parameters[f"spark.sql.sources.schema.part.{i}"] for i in range(count)))


@on_metastores
def test_entries_of_a_delta_source(catalog, delta):
    catalog.publish(delta, "ICEBERG,HUDI")
    iceberg, hudi = catalog.entry("t_iceberg"), catalog.entry("t_hudi")
    for entry in (iceberg, hudi):
        assert (entry.kind, entry.parameters["EXTERNAL"], entry.location) == ("EXTERNAL_TABLE", "TRUE", f"file:{delta}")
    assert (iceberg.columns, iceberg.partition_keys) == (COLUMNS, [])
    assert (hudi.columns, hudi.partition_keys) == (COLUMNS[:-1], COLUMNS[-1:])
    assert hudi.input_format == "org.apache.hudi.hadoop.HoodieParquetInputFormat"
    assert hudi.serde_parameters["hoodie.metadata.enable"] == "true"
    assert "totalSize" not in hudi.parameters

    append_delta(delta, sample(10, 12), ["city"])
    catalog.publish(delta, "ICEBERG,HUDI")
    parameters = catalog.entry("t_iceberg").parameters
    assert parameters["metadata_location"] == f"{delta}/metadata/v2.metadata.json"
    assert parameters["previous_metadata_location"] == f"{delta}/metadata/v1.metadata.json"
    assert (parameters["numRows"], parameters["external.table.purge"]) == ("12", "false")
    assert {one["status"] for one in catalog.publish(delta, "ICEBERG,HUDI").table["registrations"]} == {"up-to-date"}


@on_metastores
def test_delta_entry_is_a_source_by_name(catalog, people):
    catalog.publish(people, "DELTA")
    entry = catalog.entry("t_delta")
    assert (entry.parameters["spark.sql.sources.provider"], entry.parameters["table_type"]) == ("delta", "DELTA")
    assert entry.serde_parameters["path"] == entry.location == f"file:{people}"
    assert "totalSize" not in entry.parameters  # Spark would go on trusting it as the table grows
    assert catalog.convert("t_delta", "ICEBERG").table["sourceFormat"] == "DELTA"
    assert len(without_hudi_columns(read("ICEBERG", people))) == 6


@on_metastores
def test_partitions_are_added_and_dropped(catalog, tmp_path):
    def rows(days, cities):
        pairs = [(day, city) for day in days for city in cities]
        return pa.table({"id": range(len(pairs)), "day": [day for day, _ in pairs], "city": [c for _, c in pairs]})

    def listed(days, cities):
        names = {None: "__HIVE_DEFAULT_PARTITION__"}
        return {(str(day), names.get(city, city)) for day in days for city in cities}

    table, cities = tmp_path / "t", ["NYC", "a/b:c", None]
    batches = "--catalog-option=externalCatalog.hms.max_partitions_per_request=50"
    append_delta(table, rows(range(35), cities), ["day", "city"])
    assert registration(catalog.publish(table, "HUDI", batches))["partitionsAdded"] == 105
    assert catalog.partitions("t_hudi").keys() == listed(range(35), cities)
    assert catalog.partitions("t_hudi")["7", "a/b:c"] == f"file:{table}/day=7/city=a%2Fb%3Ac"

    DeltaTable(table).delete("day < 20")
    append_delta(table, rows([40], cities), ["day", "city"])
    files = fingerprint(table / "day=0")
    result = registration(catalog.publish(table, "HUDI", batches))
    assert (result["partitionsAdded"], result["partitionsDropped"]) == (3, 60)
    assert catalog.partitions("t_hudi").keys() == listed([*range(20, 35), 40], cities)
    assert fingerprint(table / "day=0") == files


@on_metastores
def test_failure_among_partitions_is_repaired(catalog, delta):
    catalog.publish(delta, "HUDI")
    DeltaTable(delta).delete("city = 'NYC'")
    trap = catalog.relay.hold(b"artition")
    process = catalog.program.start(*catalog.publishing(delta, "HUDI"))
    trap.wait()
    process.kill()
    process.communicate()
    trap.release()
    assert catalog.partitions("t_hudi").keys() == {("NYC",), ("SFO",)}
    assert catalog.publish(delta, "HUDI").target("HUDI")["status"] == "up-to-date"
    assert catalog.partitions("t_hudi").keys() == {("SFO",)}


@on_metastores
def test_new_partition_keys_replace_the_entry(catalog, delta):
    catalog.publish(delta, "HUDI")
    write_deltalake(delta, sample(0, 2), mode="overwrite", schema_mode="overwrite", partition_by=["id"])
    catalog.publish(delta, "HUDI")
    assert catalog.entry("t_hudi").partition_keys == [("id", "bigint")]
    assert catalog.partitions("t_hudi").keys() == {("0",), ("1",)}


@on_metastores
def test_columns_follow_any_change(catalog, tmp_path):
    table, comment = tmp_path / "t", "größer\n" * 60
    wide = [pa.field(f"Column_{number}", pa.int32(), metadata={"comment": comment}) for number in range(30)]
    for fields, columns in [
        (wide, [(f"column_{number}", "int") for number in range(30)]),
        ([wide[0], pa.field("b", pa.list_(pa.binary()))], [("column_0", "int"), ("b", "array<binary>")]),
        ([pa.field("c", pa.struct({"x": pa.date32()}))], [("c", "struct<x:date>")]),
    ]:
        data = pa.Table.from_pylist([{"city": "NYC"}], pa.schema([*fields, ("city", pa.string())]))
        write_deltalake(table, data, mode="overwrite", schema_mode="overwrite", partition_by=["city"])
        catalog.publish(table, "HUDI")
        entry = catalog.entry("t_hudi")
        assert entry.columns == columns
        assert [field["name"] for field in spark_schema(entry)["fields"]] == data.column_names
        if fields is wide:
            assert spark_schema(entry)["fields"][0]["metadata"] == {"comment": comment}
            assert entry.comments["column_0"] == "größer " * 28 + "gr"


@on_metastores
def test_what_others_added_stays(catalog, delta):
    catalog.publish(delta, "ICEBERG")
    catalog.annotate("t_iceberg")
    append_delta(delta, sample(10, 12), ["city"])
    catalog.publish(delta, "ICEBERG")
    entry = catalog.entry("t_iceberg")
    assert (entry.owner, entry.parameters["tier"], entry.comments["id"]) == ("steward", "gold", "the key")
    assert entry.parameters["numRows"] == "12"


@on_metastores
def test_source_keeps_its_own_entry(catalog, delta):
    catalog.create_parquet("t", delta, {"spark.sql.sources.provider": "DELTA"})
    run = catalog.convert("t", "ICEBERG", "--register-as", "{namespace}.{table}", "--force", status=REFUSED)
    assert "the source's own entry" in registration(run)["error"]
    catalog.convert("t", "ICEBERG", "--register-as", "{namespace}.{table}_{format}")
    assert catalog.rows() == rows_of(sample(0, 10))


@on_metastores
def test_plain_table_is_just_its_partitions(catalog, tmp_path):
    table = tmp_path / "t"
    append_parquet(table, sample(0, 10), ["city"])
    nyc, sfo = ("NYC", table / "city=NYC"), ("SFO", table / "city=SFO")
    catalog.create_parquet("dropped", table, cities=[nyc])
    catalog.create_parquet("outside", table, cities=[nyc, sfo, ("SEA", tmp_path / "elsewhere")])
    catalog.create_parquet("whole", table, cities=[nyc, sfo])
    assert "city=SFO is no partition" in catalog.convert("dropped", "DELTA", status=REFUSED).errors[0]
    assert "elsewhere" in catalog.convert("outside", "DELTA", status=REFUSED).errors[0]
    for _ in range(2):
        assert catalog.convert("whole", "DELTA,ICEBERG").table["sourceFormat"] == "PARQUET"
    assert read("DELTA", table) == rows_of(sample(0, 10))
    assert catalog.convert("dropped", "DELTA", "--accept", "unlisted-folders").warnings


@on_metastores
def test_entry_of_an_unknown_format_is_no_source(catalog, tmp_path):
    append_parquet(tmp_path / "t", sample(0, 10))
    catalog.create_parquet("t", tmp_path / "t", {"table_type": "LANCE"})
    assert "no format" in catalog.convert("t", "DELTA", status=REFUSED).errors[0]
    assert catalog.convert("*", "DELTA").json["tables"] == []
