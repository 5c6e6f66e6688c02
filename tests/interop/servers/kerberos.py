"""A realm of MIT Kerberos on loopback, and an HDFS cluster that trusts only it."""

import contextlib
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

from .hdfs import USER, Hdfs, run_hdfs
from .process import free_port, listens, running

REALM = "XTKIT.TEST"
SERVICE, WEB_SERVICE = f"hdfs/localhost@{REALM}", f"HTTP/localhost@{REALM}"
CONFIGURATION = """
[libdefaults]
default_realm = {realm}
dns_lookup_kdc = false
dns_canonicalize_hostname = false
qualify_shortname = ""
rdns = false
udp_preference_limit = 1
[realms]
{realm} = {{
    kdc = 127.0.0.1:{port}
    kdc_listen = 127.0.0.1:{port}
    kdc_tcp_listen = 127.0.0.1:{port}
    database_name = {folder}/principals
    key_stash_file = {folder}/stash
}}
"""


def _security(keytab: Path) -> dict[str, object]:
    return {
        "hadoop.security.authentication": "kerberos",
        "hadoop.http.authentication.type": "kerberos",
        "hadoop.http.authentication.kerberos.principal": WEB_SERVICE,
        "hadoop.http.authentication.kerberos.keytab": keytab,
        "dfs.web.authentication.kerberos.principal": WEB_SERVICE,
        "dfs.namenode.kerberos.principal": SERVICE,
        "dfs.namenode.keytab.file": keytab,
        "dfs.datanode.kerberos.principal": SERVICE,
        "dfs.datanode.keytab.file": keytab,
        "dfs.block.access.token.enable": "true",
        "ignore.secure.ports.for.testing": "true",
    }


@contextlib.contextmanager
def run_secure_hdfs(folder: Path) -> Iterator[tuple[Hdfs, dict[str, str]]]:
    """Gives the cluster, and the environment of a user who has run kinit."""
    port, configuration, keytab = free_port(), folder / "krb5.conf", folder / "keytab"
    configuration.write_text(CONFIGURATION.format(realm=REALM, port=port, folder=folder))
    user = {"KRB5_CONFIG": str(configuration), "KRB5CCNAME": str(folder / "tickets")}
    env = {**os.environ, **user, "KRB5_KDC_PROFILE": str(configuration), "PATH": f"{os.environ['PATH']}:/usr/sbin"}

    def run(*command: str) -> None:
        subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)

    run("kdb5_util", "create", "-s", "-P", "made-up")
    for principal in (SERVICE, WEB_SERVICE, USER):
        run("kadmin.local", "addprinc", "-randkey", principal)
        run("kadmin.local", "ktadd", "-k", str(keytab), principal)
    with running(["krb5kdc", "-n"], folder, lambda: listens(port), env):
        run("kinit", "-k", "-t", str(keytab), USER)
        with run_hdfs(folder, _security(keytab), f"-Djava.security.krb5.conf={configuration}") as hdfs:
            yield hdfs, user
