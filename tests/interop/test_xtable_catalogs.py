"""XTable's files for catalogs."""

import pytest

from servers.signature import KEY, REGION, SECRET
from support.catalogs import Glue, Hive, on_every_catalog, on_metastores
from support.program import FAILED, USAGE
from support.readers import delta_rs, read, rows_of
from support.tables import append_delta, append_iceberg, sample, write_config

GLUE_KEYS = {"AWS_ACCESS_KEY_ID": KEY, "AWS_SECRET_ACCESS_KEY": SECRET}
BY_PATH = "storageIdentifier: {tableFormat: DELTA, tableBasePath: /t, tableName: t}"
SYNC_FILE = """\
sourceCatalog: {{catalogId: source, {source}}}
targetCatalogs:
  - {{catalogId: lake, {target}}}
  - {{catalogId: down, catalogType: HMS, catalogProperties: {{externalCatalog.hms.serverUrl: "thrift://127.0.0.1:1"}}}}
datasets:
  - sourceCatalogTableIdentifier:
      {identifier}
    targetCatalogTableIdentifiers:
"""


def sync_file(folder, targets, source="catalogType: STORAGE", target="catalogType: GLUE", identifier=BY_PATH):
    entry = "      - {{catalogId: {}, tableFormat: {}, tableIdentifier: {{hierarchicalId: {}}}}}\n"
    text = SYNC_FILE.format(source=source, target=target, identifier=identifier)
    (folder / "sync.yaml").write_text(text + "".join(entry.format(*one) for one in targets))
    return folder / "sync.yaml"


def in_xtables_terms(catalog, role):
    """Gives the catalog's keys, and the environment that it needs."""
    if isinstance(catalog, Hive):
        kind, name, properties, env = "hms", "HMS", f'externalCatalog.hms.serverUrl: "{catalog.uri}"', {}
    else:
        kind, name, properties = "glue", "Glue", f"externalCatalog.glue.region: {REGION}"
        env = GLUE_KEYS | {"AWS_ENDPOINT_URL": catalog.options["glue.endpoint"]}
    which = {
        "source": f"catalogType: {name.upper()}",
        "target": f"catalogSyncClientImpl: org.apache.xtable.{kind}.{name}CatalogSyncClient",
    }
    return f"{which[role]}, catalogProperties: {{{properties}}}", env


@on_metastores
def test_catalog_sync_from_a_catalog(catalog, tmp_path):
    catalog.create_iceberg("t", tmp_path / "t", sample(0, 10))
    (source, env), (target, _) = in_xtables_terms(catalog, "source"), in_xtables_terms(catalog, "target")
    targets = [("lake", "DELTA", f"{catalog.db}.d"), ("down", "DELTA", "db.d"), ("lake", "HUDI", f"any.{catalog.db}.h")]
    file = sync_file(tmp_path, targets, source, target, f"tableIdentifier: {{hierarchicalId: {catalog.db}.t}}")
    # XTable puts a Hudi target among an Iceberg table's data files.
    catalog.convert("t", "HUDI", "--targetpath", tmp_path / "t/data")

    run = catalog.program.run("-catalogConfig", file, "--json", env=env, status=FAILED)
    assert [one["status"] for one in run.table["registrations"]] == ["synced", "failed", "synced"]
    assert delta_rs(tmp_path / "t") == rows_of(sample(0, 10))
    assert catalog.entry("d").location == f"file:{tmp_path}/t"
    assert catalog.entry("h").location == f"file:{tmp_path}/t/data"
    catalog.program.beside("xt-verify").run("--catalogSyncConfig", file, env=env)


@on_metastores
@pytest.mark.parametrize("source_format", ["HUDI", "ICEBERG"])
def test_catalog_sync_publishes_the_source_too(catalog, people, source_format, tmp_path):
    table = people if source_format == "HUDI" else tmp_path / "t"
    target, env = in_xtables_terms(catalog, "target")
    identifier = f"storageIdentifier: {{tableFormat: {source_format}, tableBasePath: {table}, tableName: t}}"
    targets = [("lake", source_format, f"{catalog.db}.own"), ("lake", "DELTA", f"{catalog.db}.d")]
    for stop in (5, 10):
        if source_format == "ICEBERG":
            append_iceberg(table, sample(stop - 5, stop))
        catalog.program.run(
            "--catalogSyncConfig", sync_file(tmp_path, targets, target=target, identifier=identifier), env=env
        )
    assert catalog.entry("d").location == f"file:{table}"
    if source_format == "HUDI":
        assert len(catalog.partitions("own")) == 5
    else:
        assert catalog.rows("own") == rows_of(sample(0, 10))


def iceberg_file(folder, name, options):
    lines = "".join(f"  {key}: {value}\n" for key, value in options.items())
    (folder / "catalog.yaml").write_text(
        f"catalogImpl: org.apache.iceberg.{name}\ncatalogName: c\ncatalogOptions:\n{lines}"
    )
    return folder / "catalog.yaml"


@on_every_catalog
def test_iceberg_catalog_serves_sources_and_targets(catalog, delta, tmp_path):
    name = {Hive: "hive.HiveCatalog", Glue: "aws.glue.GlueCatalog"}.get(type(catalog), "rest.RESTCatalog")
    file = iceberg_file(tmp_path, name, catalog.options | {"uri": catalog.uri})
    catalog.create_iceberg("source", tmp_path / "s", sample(20, 25))
    (tmp_path / "s/metadata/00099-left-over.metadata.json").write_text("{")
    datasets = [
        {"tableBasePath": delta, "tableName": "t", "sourceFormat": "DELTA", "targetFormats": ["ICEBERG", "HUDI"]},
        {"tableBasePath": tmp_path / "s", "tableName": "source", "sourceFormat": "ICEBERG", "targetFormats": ["DELTA"]},
    ]
    run = catalog.program.run(
        "-d", write_config(tmp_path, datasets, namespace=catalog.db), "-i", file, "-c", "any.yaml"
    )
    assert catalog.rows("t") == rows_of(sample(0, 10))
    assert delta_rs(tmp_path / "s") == rows_of(sample(20, 25))
    assert "--convertersConfig is ignored" in run.warnings[0]


def test_iceberg_catalog_that_is_a_warehouse(sync, tmp_path):
    append_delta(tmp_path / "db/t", sample(0, 10))
    file = iceberg_file(tmp_path, "hadoop.HadoopCatalog", {"warehouse": f"file://{tmp_path}"})
    assert "needs a namespace" in sync(tmp_path / "db/t", "ICEBERG", "-i", file, status=USAGE).errors[0]
    assert (
        sync(tmp_path / "db/t", "ICEBERG", "-i", file, "--namespace", "db").table["registrations"][0]["name"] == "db.t"
    )
    assert read("ICEBERG", tmp_path / "db/t") == rows_of(sample(0, 10))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        (
            "nessie.NessieCatalog",
            {},
            "line 1: catalogImpl: nothing here stands in for org.apache.iceberg.nessie.Nessie",
        ),
        ("hive.HiveCatalog", {"token": "a-secret"}, "line 1: this catalog's properties lack uri"),
        ("hive.HiveCatalog", {"uri": "metastore:9083"}, "line 4: uri: expected a URI"),
        ("rest.RESTCatalog", {"uri": "http://me:a-secret@127.0.0.1:1"}, "line 4: uri: a catalog's URI holds no user"),
        ("rest.RESTCatalog", {"token": "[a-secret]"}, "line 4: token: expected text"),
    ],
)
def test_mistakes_in_the_iceberg_catalog(sync, tmp_path, name, options, message):
    run = sync("/t", "ICEBERG", "-i", iceberg_file(tmp_path, name, options), status=USAGE)
    assert message in run.errors[0]
    assert "a-secret" not in run.stdout + run.stderr


EXTRACTOR = "catalogType: GLUE, catalogProperties: {externalCatalog.glue.partition_extractor_class: com.acme.Days}"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"target": "catalogSyncClientImpl: com.acme.Client"},
            "line 3: catalogSyncClientImpl: nothing here stands in for com.acme",
        ),
        ({"source": "catalogConversionSourceImpl: com.acme.Source"}, "stands in for com.acme.Source"),
        ({"target": EXTRACTOR}, "stands in for com.acme.Days"),
        ({"target": "catalogType: UNITY"}, "use one of STORAGE, HMS, GLUE"),
        ({"target": "catalogType: HMS"}, "lack externalCatalog.hms.serverUrl"),
        ({"target": "catalogTyp: HMS"}, "did you mean 'catalogType'?"),
        ({"identifier": "tableIdentifier: {hierarchicalId: db.t}"}, "line 7: a tableIdentifier needs a sourceCatalog"),
        ({"identifier": "storageIdentifier: {tableFormat: HUDI}"}, "line 7: the key 'tableBasePath' is missing"),
        ({"targets": [("sea", "HUDI", "db.t")]}, "line 9: targetCatalogs has no catalogId 'sea'"),
        ({"targets": [("lake", "HUDI", "t")]}, "neither db.table nor catalog.db.table"),
        ({"targets": [("lake", "CSV", "db.t")]}, 'line 9: tableFormat: "CSV" is not one of'),
        ({"targets": []}, "the key 'targetCatalogTableIdentifiers' is missing"),
    ],
)
def test_mistakes_in_the_sync_file(sync, tmp_path, changes, message):
    file = sync_file(tmp_path, **{"targets": [("lake", "HUDI", "db.t")]} | changes)
    assert message in sync.run("--catalogSyncConfig", file, status=USAGE).errors[0]
