"""The manual's examples without output: each command of an `sh` block that starts one of the programs, and the
queries of the page on readers. They run on the tables that `home` makes, and S3 is a bucket in memory."""

import ast
import re
import shlex

import pyarrow as pa
import pytest

from servers.bucket import Bucket, environment
from servers.mock import serving
from servers.store import hadoop_file
from support.cloud import NO_SERVER
from support.paimon import Paimon
from support.program import DONE, FAILED, ROOT
from support.readers import duckdb_connection
from support.tables import append_delta, append_parquet, copy_example, sample

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMAND = re.compile(r"^(?:\w+=\S+ )*xt-(?:sync|verify|inspect) .*", re.M)
HOST = re.compile(r"\b(thrift|https?)://[^/\s]+")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def commands(page):
    return COMMAND.findall("".join(blocks(page, "sh")).replace("\\\n", " "))


def localised(text, home):
    return re.sub(r"(?<![\w/])/(data|warehouse)/", rf"{home}/\1/", text)


@pytest.fixture
def home(tmp_path):
    copy_example("people", tmp_path / "data")
    append_delta(tmp_path / "data/orders", sample(0, 4), ["city"])
    append_parquet(tmp_path / "data/events", sample(0, 4), ["city"])
    (tmp_path / "tables.yaml").write_text(localised(blocks(ROOT / "docs/xt-sync.md", "yaml")[0], tmp_path))
    return tmp_path


@pytest.fixture
def bucket(home):
    bucket = Bucket()
    bucket.upload(home / "data/orders", "orders")
    bucket.put("xtable.yaml", b"targetFormats: [HUDI]\ndatasets: [{tableBasePath: s3://lake/orders}]")
    with serving(bucket) as server:
        hadoop_file(home, {"fs.s3a.endpoint": server.url})[1].rename(home / "core-site.xml")
        yield server.url


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_commands(sync, home, bucket, page):
    if page.name == "paimon.md":
        paimon = Paimon(home / "warehouse")
        paimon.create({"id": pa.int32()}, {})
        paimon.insert([1])
        paimon.path.rename(home / "warehouse/db.db/orders")
    for command in commands(page):
        # No catalog runs here, so those commands can show only that they are understood, and reach for it.
        has_catalog = "--catalog " in command
        server = NO_SERVER if has_catalog else bucket.removeprefix("http://")
        words = shlex.split(HOST.sub(rf"\1://{server}", localised(command, home)), comments=True)
        env = environment(bucket) | {"AWS_REGION": "us-east-1", "AWS_ENDPOINT_URL_GLUE": f"http://{NO_SERVER}"}
        while "=" in words[0]:
            env.update([words.pop(0).split("=", 1)])
        words += ["--catalog-option", "max_retries=0"] * has_catalog
        run = sync.beside(words[0]).run(*words[1:], env=env, cwd=home, status=FAILED if has_catalog else DONE)
        assert not has_catalog or "127.0.0.1" in run.errors[-1]


@pytest.fixture
def examples(sync, home):
    """Gives the blocks of the page on readers, after the syncs that it assumes."""
    sync(home / "data/people", "ICEBERG,DELTA")
    sync(home / "data/orders", "HUDI")
    return lambda language: [localised(block, home) for block in blocks(ROOT / "docs/readers.md", language)]


def values_of(source, names):
    """Runs Python, and returns the value of each statement that is an expression."""
    values = []
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Expr):
            values.append(eval(ast.unparse(statement), names))
        else:
            exec(ast.unparse(statement), names)
    return values


def test_reading_without_spark(examples):
    queries = examples("sql")[0].splitlines()
    assert [len(duckdb_connection().execute(query).fetchall()) for query in queries] == [6, 6]
    assert [table.num_rows for table in values_of(examples("python")[1], {})] == [6, 6]


def test_reading_with_spark(examples, spark):
    assert [len(frame.collect()) for frame in values_of(examples("python")[0], {"spark": spark.session})] == [6, 6, 4]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        text = (page.parent / path if path else page).read_text()
        headings = re.findall(r"^#+ (.*)", text, re.M)
        assert not anchor or anchor in {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings}
