"""A local Spark 3.5 that reads and writes Hudi, Iceberg and Delta. It listens on loopback only."""

import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession

from .readers import Rows, rows_of

JARS = Path(os.environ.get("XTKIT_CACHE", Path.home() / ".cache/xtkit")) / "jars"
HUDI_OPTIONS = {"hoodie.metadata.enable": "true", "hoodie.enable.data.skipping": "true"}
EXTENSIONS = (
    "io.delta.sql.DeltaSparkSessionExtension",
    "org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
    "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
)


def _class_path() -> str:
    artifacts = (Path(__file__).parent.parent / "jars.txt").read_text().split()
    jars = [JARS / "{1}-{2}.jar".format(*artifact.split(":")) for artifact in artifacts]
    if missing := [jar.name for jar in jars if not jar.is_file()]:
        raise FileNotFoundError(f"{JARS} lacks {missing}; run scripts/test --install-only")
    return os.pathsep.join(map(str, jars))


class Spark:
    """One session, in UTC. Its catalog `iceberg` finds the table `warehouse / "db" / "t"` as `iceberg.db.t`.

    `settings` win over the usual ones, and `python` is the program of the Python workers."""

    def __init__(self, scratch: Path, settings: dict[str, Any] | None = None, python: str = sys.executable) -> None:
        self.warehouse = scratch / "iceberg"
        self._scratch = scratch
        os.environ.update(SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=python)
        if java := next(Path("/usr/lib/jvm").glob("java-17-*/bin/java"), None):
            os.environ["JAVA_HOME"] = str(java.parent.parent)
        java_options = f"-Duser.timezone=UTC -Dderby.system.home={scratch} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
        self.session = SparkSession.builder.config(
            map={
                "spark.master": "local[1]",
                "spark.driver.bindAddress": "127.0.0.1",
                "spark.driver.host": "127.0.0.1",
                "spark.driver.memory": "2g",
                "spark.driver.extraClassPath": _class_path(),
                "spark.driver.extraJavaOptions": java_options,
                "spark.local.dir": str(scratch),
                "spark.ui.enabled": False,
                "spark.ui.showConsoleProgress": False,
                "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
                "spark.sql.extensions": ",".join(EXTENSIONS),
                "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
                "spark.sql.catalog.iceberg": "org.apache.iceberg.spark.SparkCatalog",
                "spark.sql.catalog.iceberg.type": "hadoop",
                "spark.sql.catalog.iceberg.warehouse": str(self.warehouse),
                "spark.sql.catalog.iceberg.cache-enabled": False,
                "spark.sql.warehouse.dir": str(scratch / "warehouse"),
                "spark.sql.session.timeZone": "UTC",
                "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
                "spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED",
                "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
                "spark.sql.codegen.wholeStage": False,
                "spark.sql.shuffle.partitions": 1,
                "spark.databricks.delta.snapshotPartitions": 1,
                "spark.databricks.delta.retentionDurationCheck.enabled": False,
                "spark.sql.sources.parallelPartitionDiscovery.parallelism": 1,
                "spark.executor.extraClassPath": _class_path(),
                "spark.executor.extraJavaOptions": java_options,
                **(settings or {}),
            }
        ).getOrCreate()
        self.session.sparkContext.setLogLevel("OFF")

    def frame(self, table_format: str, path: Path, options: dict[str, str] | None = None) -> DataFrame:
        """The table as it is now."""
        self._forget_tables()
        defaults = HUDI_OPTIONS if table_format == "HUDI" else {}
        return self.session.read.format(table_format.lower()).options(**defaults | (options or {})).load(str(path))

    def read(self, table_format: str, path: Path, where: str = "true", options: dict[str, str] | None = None) -> Rows:
        return self.rows(self.frame(table_format, path, options).where(where))

    def sql(self, statement: str) -> None:
        """Runs a statement for its effect, such as "VACUUM delta.`/t` RETAIN 0 HOURS"."""
        self._forget_tables()
        self.session.sql(statement).collect()

    def rows(self, frame: DataFrame) -> Rows:
        """Goes through Parquet, so that values have the same Python types as those of the other readers."""
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            frame.write.mode("overwrite").parquet(folder)
            return rows_of(row for part in Path(folder).glob("*.parquet") for row in pq.read_table(part).to_pylist())

    def stop(self) -> None:
        self.session.stop()

    def _forget_tables(self) -> None:
        assert self.session._jvm
        self.session._jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()
