"""Hadoop's mini cluster: one datanode and two namenodes, of which the first is the standby."""

import contextlib
import json
import string
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode

from .java import java
from .process import free_port, installed, running
from .store import Store, hadoop_file, key_of, send

NAME_SERVICE, USER = "lake", "etl"
LAUNCHER = f"""
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.*;

public class Launcher {{
    public static void main(String[] arguments) throws Exception {{
        var settings = new HdfsConfiguration();
        var service = new MiniDFSNNTopology.NSConf("{NAME_SERVICE}");

        settings.addResource(new Path(arguments[0]));
        org.apache.hadoop.security.UserGroupInformation.setConfiguration(settings);
        org.apache.hadoop.hdfs.server.namenode.EditLogFileOutputStream.setShouldSkipFsyncForTesting(true);
        for (int i = 1; i <= 2; i++)
            service.addNN(new MiniDFSNNTopology.NNConf("nn" + i).setHttpPort(Integer.parseInt(arguments[i])));
        var cluster = new MiniDFSCluster.Builder(settings, new java.io.File("data"))
            .nnTopology(new MiniDFSNNTopology().addNameservice(service)).build();
        cluster.transitionToActive(1);
        cluster.waitActive();
        cluster.getFileSystem(1).setPermission(new Path("/"), new FsPermission((short) 0777));
        java.nio.file.Files.createFile(java.nio.file.Path.of("ready"));
        Thread.currentThread().join();
    }}
}}
"""


class Hdfs(Store):
    def __init__(self, host: str, ports: list[int]) -> None:
        self.addresses = [f"{host}:{port}" for port in ports]
        self.url = f"http://{self.addresses[1]}"
        self.root = f"hdfs://{NAME_SERVICE}"
        self.site = {f"dfs.ha.namenodes.{NAME_SERVICE}": "nn1, nn2"} | {
            f"dfs.namenode.http-address.{NAME_SERVICE}.nn{number}": address
            for number, address in enumerate(self.addresses, 1)
        }
        self.options = self.site | {"hdfs_user": USER}

    def address(self, location: str, operation: str, **parameters: object) -> str:
        query = urlencode({"op": operation, "user.name": USER} | parameters)
        return f"{self.url}/webhdfs/v1/{quote(key_of(location))}?{query}"

    def ask(self, method: str, location: str, operation: str, **parameters: object) -> Any:
        return json.loads(send(method, self.address(location, operation, **parameters)) or "null")

    def _datanode(self, method: str, location: str, operation: str, **parameters: object) -> str:
        url: str = self.ask(method, location, operation, noredirect="true", **parameters)["Location"]
        return quote(url, safe=string.punctuation)  # Hadoop leaves letters outside ASCII as they are

    def put(self, location: str, content: bytes) -> None:
        send("PUT", self._datanode("PUT", location, "CREATE", overwrite="true"), content)

    def files(self, folder: str) -> dict[str, bytes]:
        found = {}
        for status in self.ask("GET", folder, "LISTSTATUS")["FileStatuses"]["FileStatus"]:
            name = status["pathSuffix"]
            if status["type"] == "FILE":
                found[name] = send("GET", self._datanode("GET", f"{folder}/{name}", "OPEN"))
            else:
                found |= {f"{name}/{path}": content for path, content in self.files(f"{folder}/{name}").items()}
        return found


@contextlib.contextmanager
def run_hdfs(folder: Path, security: Mapping[str, object] | None = None, *java_options: str) -> Iterator[Hdfs]:
    ports = [free_port(), free_port()]
    (folder / "Launcher.java").write_text(LAUNCHER)
    _, site = hadoop_file(folder, {"dfs.ls.limit": 400, **(security or {})})
    options = ["--add-opens=java.base/java.lang=ALL-UNNAMED", "-cp", installed("hdfs") / "lib/*", *java_options]
    with running(java(*options, "Launcher.java", site, *ports), folder, (folder / "ready").exists):
        yield Hdfs("localhost" if security else "127.0.0.1", ports)
