"""The Hive Metastore: 2.3 from PySpark's jars, and the standalone 4.0. Each keeps its data in Derby."""

import contextlib
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pyspark

from .java import java
from .process import free_port, installed, listens, running

PACKAGE = "org.apache.hadoop.hive.metastore"
LOGGING = "rootLogger.level=warn\nrootLogger.appenderRef.c.ref=c\nappender.c.type=Console\nappender.c.name=c\n"
# Version 2.3 makes its own tables as it goes, but not those for locks.
LAUNCHER = f"""
public class Launcher {{
    public static void main(String[] arguments) throws Throwable {{
        {PACKAGE}.txn.TxnDbUtil.prepDb(new org.apache.hadoop.hive.conf.HiveConf());
        {PACKAGE}.HiveMetaStore.main(arguments);
    }}
}}
"""


def _hive2(folder: Path, common: list[str]) -> list[object]:
    (folder / "Launcher.java").write_text(LAUNCHER)
    return java(
        *("-cp", Path(pyspark.__file__).parent / "jars/*", *common),
        f"-Dhive.metastore.warehouse.dir={folder}/warehouse",
        "-Ddatanucleus.schema.autoCreateAll=true",
        "-Dhive.metastore.schema.verification=false",
        "Launcher.java",
    )


def _hive4(folder: Path, common: list[str]) -> list[object]:
    home = installed("hive") / "4.0.1"
    command = java("-cp", f"{home}/lib/*:{home.parent}/more/lib/*", *common)
    schema_tool = [*command, f"{PACKAGE}.tools.schematool.MetastoreSchemaTool", "-dbType", "derby", "-initSchema"]
    with (folder / "server.log").open("ab") as log:
        env = {"METASTORE_HOME": str(home), "PATH": "/usr/bin:/bin"}
        subprocess.run(list(map(str, schema_tool)), cwd=folder, env=env, stdout=log, stderr=log, check=True)
    return [
        *command,
        "-Dmetastore.thrift.bind.host=127.0.0.1",
        f"-Dmetastore.warehouse.dir={folder}/warehouse",
        f"-Dmetastore.task.threads.always={PACKAGE}.events.EventCleanerTask",
        f"-Dmetastore.expression.proxy={PACKAGE}.DefaultPartitionExpressionProxy",
        f"{PACKAGE}.HiveMetaStore",
    ]


@contextlib.contextmanager
def run_hive(folder: Path, version: int) -> Iterator[int]:
    """Gives the port."""
    port = free_port()
    (folder / "log4j2.properties").write_text(LOGGING)
    common = ["-Dlog4j.configurationFile=log4j2.properties", "-Dderby.system.durability=test"]
    with running([*{2: _hive2, 4: _hive4}[version](folder, common), "-p", port], folder, lambda: listens(port)):
        yield port
