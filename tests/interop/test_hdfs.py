"""Addresses, fail-over, credentials and temporary files on Hadoop's mini cluster."""

import base64
import json
import os
import re
import subprocess
import time
import urllib.request
from dataclasses import replace
from urllib.parse import parse_qsl, urlsplit

import pytest

from servers.guard import SECRET
from servers.hdfs import NAME_SERVICE, USER
from servers.kerberos import run_secure_hdfs
from servers.mock import Reply, serving
from servers.proxy import forward
from servers.store import hadoop_file, iceberg_rows
from support.cloud import NO_SERVER
from support.program import FAILED, USAGE
from support.readers import delta_rs, rows_of
from support.tables import append_delta, append_parquet, sample

pytestmark = pytest.mark.servers

AS_USER = {"HADOOP_USER_NAME": USER}


def exception(status, name, message):
    return Reply.of_json({"RemoteException": {"exception": name, "message": message}}, status)


class Table:
    """A Delta table in the cluster."""

    def __init__(self, sync, hdfs, delta):
        self.location, self.hdfs, self.home, self._sync = hdfs.new_folder(), hdfs, delta.parent, sync
        hdfs.upload(delta, self.location)

    def sync(self, options=None, origin=None, env=AS_USER, **how):
        location = self.location.replace(self.hdfs.root, origin or self.hdfs.root)
        flags = hadoop_file(self.home, self.hdfs.site if options is None else options)
        run = self._sync(location, "ICEBERG", "--verbose", *flags, env=env, **how)
        assert SECRET not in run.stdout + run.stderr
        if run.status == 0:
            metadata = json.loads(self.hdfs.files(f"{self.location}/metadata")["v1.metadata.json"])
            assert metadata["location"] == location
        return run

    def error(self, *arguments, status=FAILED, **how):
        return "\n".join(self.sync(*arguments, status=status, **how).errors)

    def status(self, path):
        return self.hdfs.ask("GET", f"{self.location}/{path}", "GETFILESTATUS")["FileStatus"]


@pytest.fixture
def table(sync, hdfs, delta):
    return Table(sync, hdfs, delta)


def test_webhdfs_names_the_web_server(table, hdfs):
    table.sync({"fs.permissions.umask-mode": "027"}, f"webhdfs://{hdfs.addresses[1]}")
    assert [table.status("metadata/v1.metadata.json")[key] for key in ("owner", "permission")] == [USER, "640"]


def test_the_files_of_hadoop_conf_dir(table, hdfs, tmp_path):
    for name, options in (("core", {"fs.defaultFS": hdfs.root}), ("hdfs", hdfs.site)):
        hadoop_file(tmp_path, options)[1].rename(tmp_path / f"{name}-site.xml")
    table.sync({}, "hdfs://", AS_USER | {"HADOOP_CONF_DIR": str(tmp_path)})


@pytest.mark.parametrize(
    ("origin", "site", "address"),
    [
        ("hdfs://nn:8020", {}, "http://nn:9870"),
        ("hdfs://nn:8020", {"dfs.namenode.http-address": "0.0.0.0:50070"}, "http://nn:50070"),
        ("hdfs://nn", {"dfs.http.policy": "HTTPS_ONLY"}, "nn:9871"),
        (
            "hdfs://nn",
            {"dfs.namenode.rpc-address.a.1": "nn:8020", "dfs.namenode.http-address.a.1": "web:1"},
            "http://web:1",
        ),
        (
            "hdfs://nn:9000",
            {"dfs.namenode.rpc-address": "other:9000", "dfs.namenode.http-address": "other:1"},
            "http://nn:1",
        ),
        ("hdfs://a", {"dfs.namenode.rpc-address.a": "nn:8020"}, "http://nn:9870"),
        ("swebhdfs://a", {"dfs.ha.namenodes.a": "x", "dfs.namenode.https-address.a.x": "nn:2"}, "nn:2"),
        ("webhdfs://nn", {}, "http://nn:9870"),
        ("hdfs://nn:8020", {"webhdfs_url": "http://gateway:3/lake/"}, "http://gateway:3/lake"),
    ],
)
def test_a_location_leads_to_a_web_address(sync, tmp_path, origin, site, address):
    """The proxy is told the address, and connects to nothing."""
    with serving(lambda request: Reply(403)) as proxy:
        sync(f"{origin}/t", "DELTA", *hadoop_file(tmp_path, site | {"proxy_url": proxy.url}), status=FAILED)
    assert {request.target.partition("/webhdfs/v1/t")[0] for request in proxy.requests} == {address}


def test_a_standby_is_asked_only_at_first(table, hdfs):
    with serving(forward) as proxy:
        table.sync(hdfs.site | {"proxy_url": proxy.url})
    standby = [number for number, request in enumerate(proxy.requests) if hdfs.addresses[0] in request.target]
    assert standby and standby == list(range(len(standby)))


def test_a_namenode_that_is_down_is_passed_over(table, hdfs):
    table.sync(hdfs.site | {f"dfs.namenode.http-address.{NAME_SERVICE}.nn1": NO_SERVER})


def test_a_fail_over_between_writing_and_renaming(table, hdfs):
    active = [0]

    def namenode(index):
        def answer(request):
            if request.query["op"] == "RENAME" and request.query["destination"].endswith("/v1.metadata.json"):
                active[0] = 1
            return forward(request, f"http://{hdfs.addresses[index == active[0]]}")

        return serving(answer)

    with namenode(0) as first, namenode(1) as second:
        table.sync({"webhdfs_url": f"{first.url}, {second.url}"})
    assert first.requests[-1].target == second.requests[0].target


def test_a_gateway_whose_rename_has_no_options(sync, table, hdfs, tmp_path):
    """As with HttpFS, a rename then answers true or false, and never replaces."""

    def gateway(request):
        return forward(replace(request, target=re.sub("&renameoptions=[A-Z]+", "", request.target)), hdfs.url)

    with serving(gateway) as server:
        table.sync({"webhdfs_url": server.url})
        append_delta(tmp_path / "delta", sample(10, 12), ["city"])
        hdfs.upload(tmp_path / "delta", table.location)
        run = sync(
            table.location, "ICEBERG", *hadoop_file(tmp_path, hdfs.options | {"webhdfs_url": server.url}), status=None
        )
    assert "cannot replace a file in one step" in run.stderr
    assert not [name for name in hdfs.files(table.location) if name.endswith(".tmp")]


def test_refusals_say_where_why_and_as_whom(table, hdfs):
    hdfs.ask("PUT", table.location, "SETPERMISSION", permission=755)
    error = table.error(env={"HADOOP_USER_NAME": "guest"})
    assert re.search(rf'{table.location}/.*403 AccessControlException: Permission denied.*user name "guest"', error)
    assert "is not allowed to impersonate guest" in table.error(env=AS_USER | {"HADOOP_PROXY_USER": "guest"})
    assert "403 StandbyException" in table.error({"max_retries": 1}, f"webhdfs://{hdfs.addresses[0]}")
    assert "it names no namenode" in table.error({}, "hdfs://", status=USAGE)
    with serving(lambda request: Reply(404, b"<html>Not here</html>")) as other:
        assert "404" in table.error({"webhdfs_url": other.url})


def test_forgotten_temporary_files_are_no_data_and_get_deleted(sync, hdfs, tmp_path):
    table, flags = hdfs.new_folder(), hadoop_file(tmp_path, hdfs.options)
    append_parquet(tmp_path / "t", sample(0, 6), ["city"])
    hdfs.upload(tmp_path / "t", table)
    old, young, foreign = (f"_delta_log/{name}.tmp" for name in (".xtkit-old", ".xtkit-young", ".zed"))
    for name in (old, young, foreign):
        hdfs.put(f"{table}/{name}", b"half")
    for name in (old, foreign):
        hdfs.ask("PUT", f"{table}/{name}", "SETTIMES", modificationtime=int(time.time() - 3700) * 1000)
    sync(table, "DELTA", "--dry-run", *flags)
    assert old in hdfs.files(table)
    sync(table, "DELTA", *flags)
    assert {name for name in hdfs.files(table) if name.endswith(".tmp")} == {young, foreign}
    assert delta_rs(hdfs.download(table, tmp_path / "copy")) == rows_of(sample(0, 6))


def test_a_datanode_gets_only_what_its_url_holds(table, hdfs):
    redirects = []

    def namenode(request):
        assert request.query["delegation"] == SECRET and not request.body and "user.name" not in request.query
        target = request.target.replace(f"delegation={SECRET}", f"user.name={USER}")
        reply = forward(replace(request, target=target), hdfs.url)
        redirects.append(reply.headers.get("location"))
        return replace(reply, headers=reply.headers | {"set-cookie": f"hadoop.auth={SECRET}"})

    with serving(namenode) as server, serving(forward) as proxy:
        table.sync({"webhdfs_url": server.url, "hdfs_delegation_token": SECRET, "proxy_url": proxy.url})
    of_datanode = [request for request in proxy.requests if not request.target.startswith(server.url)]
    assert {request.method for request in of_datanode} == {"GET", "PUT"}
    for request in of_datanode:
        assert not request.headers.keys() & {"authorization", "cookie"}
        assert request.target in redirects or without_file(request.target) in map(without_file, filter(None, redirects))


def without_file(url):
    address = urlsplit(url)
    return address.netloc, [pair for pair in parse_qsl(address.query) if pair[0] not in ("offset", "length")]


def reads(proxy, hdfs):
    """The numbers of reads that the namenode and the datanode got."""
    opened = [request.target for request in proxy.requests if request.query["op"] == "OPEN"]
    return sum(url.startswith(hdfs.url) for url in opened), sum("namenoderpcaddress" in url for url in opened)


def sync_40_files(sync, hdfs, home, proxy, folder="plain"):
    table = f"{hdfs.new_folder()}/{folder}"
    append_delta(home / "t", sample(0, 40), ["id"])
    hdfs.upload(home / "t", table)
    sync(table, "ICEBERG", *hadoop_file(home, hdfs.options | {"proxy_url": proxy.url}))
    copy = hdfs.download(table, home / "copy")
    assert iceberg_rows(copy, table, copy) == rows_of(sample(0, 40))


def test_most_reads_go_straight_to_a_datanode(sync, hdfs, tmp_path):
    with serving(forward) as proxy:
        sync_40_files(sync, hdfs, tmp_path, proxy)
    of_namenode, of_datanode = reads(proxy, hdfs)
    assert 3 <= of_namenode <= 15 and of_datanode >= 40


def test_a_name_that_datanodes_decode_differently_goes_by_the_namenode(sync, hdfs, tmp_path):
    with serving(forward) as proxy:
        sync_40_files(sync, hdfs, tmp_path, proxy, "a+b")
    assert reads(proxy, hdfs)[0] >= 40


@pytest.mark.parametrize("refusal", [None, Reply(404), exception(403, "InvalidToken", "No.")])
def test_a_datanode_that_fails_a_direct_read_leads_back_to_the_namenode(sync, hdfs, tmp_path, refusal):
    redirects, refused = set(), []

    def strict(request):
        if "namenoderpcaddress" in request.query and request.target not in redirects:
            refused.append(request)
            return refusal
        reply = forward(request)
        redirects.add(reply.headers.get("location"))
        return reply

    with serving(strict) as proxy:
        sync_40_files(sync, hdfs, tmp_path, proxy)
    assert refused


@pytest.mark.parametrize("lost", ["version-hint", "/snap-", "-m0.avro", "/files/files-", "/col-stats-", "index.json"])
def test_damage_is_still_found_when_nothing_is_new(sync, table, hdfs, tmp_path, lost):
    flags = hadoop_file(tmp_path, hdfs.options)
    sync(table.location, "ICEBERG,HUDI", *flags)
    name = max(name for name in hdfs.files(table.location) if lost in name)
    hdfs.ask("DELETE", f"{table.location}/{name}", "DELETE")
    run = sync(table.location, "ICEBERG,HUDI", *flags)
    assert name in hdfs.files(table.location) or "damaged" in json.dumps(run.table)


def test_a_given_token_goes_only_to_a_cluster_that_the_settings_name(sync):
    with serving(lambda request: Reply(404)) as server:
        location = server.url.replace("http", "webhdfs") + "/t"
        run = sync(location, "DELTA", "--storage-option", f"hdfs_delegation_token={SECRET}", status=USAGE)
    assert "set the option webhdfs_url" in run.stderr and not server.requests


def test_a_datanodes_refusal_shows_no_token(table, hdfs):
    def namenode(request):
        if request.query["op"] == "CREATE":
            return Reply(307, headers={"location": datanode.url + request.target})
        return forward(replace(request, target=request.target.replace("delegation=", f"user.name={USER}&x=")), hdfs.url)

    with (
        serving(lambda request: exception(403, "IOException", request.target)) as datanode,
        serving(namenode) as server,
    ):
        error = table.error({"webhdfs_url": server.url, "hdfs_delegation_token": SECRET})
    assert "delegation=*** (credentials: the delegation token in the settings)" in error


@pytest.mark.parametrize("operation", ["OPEN", "CREATE"])
def test_a_redirect_never_leaves_tls(table, hdfs, authority, operation):
    def namenode(request):
        if request.query["op"] == operation:
            return Reply(307, headers={"location": datanode.url + request.target})
        reply = forward(request, hdfs.url)
        return Reply(200, urllib.request.urlopen(reply.headers["location"]).read()) if reply.status == 307 else reply

    with serving(lambda request: Reply(201)) as datanode, serving(namenode, authority[1]) as server:
        assert "without TLS" in table.error({"ca_file": authority[0]}, server.url.replace("https", "swebhdfs"))
    assert not datanode.requests


@pytest.fixture(scope="module")
def secure(tmp_path_factory):
    with run_secure_hdfs(tmp_path_factory.mktemp("kerberos")) as cluster_and_user:
        yield cluster_and_user


class SecureTable:
    """A local Delta table whose Iceberg target is in the cluster that needs Kerberos."""

    def __init__(self, sync, secure, delta):
        (self.hdfs, self.user), self._sync, self._delta = secure, sync, delta
        self.target = self.hdfs.new_folder()

    def sync(self, options, env, **how):
        flags = ("--targetpath", self.target, *hadoop_file(self._delta.parent, self.hdfs.site | options))
        return self._sync(self._delta, "ICEBERG", "--verify", "--verbose", *flags, env=env, **how)

    def curl(self, method, location, operation, **parameters):
        url = self.hdfs.address(location, operation, **parameters).replace(f"&user.name={USER}", "")
        command = ["curl", "--silent", "--negotiate", "--user", ":", "--request", method, url]
        return json.loads(subprocess.check_output(command, env=os.environ | self.user) or "null")

    def owner(self):
        return self.curl("GET", f"{self.target}/metadata/v1.metadata.json", "GETFILESTATUS")["FileStatus"]["owner"]

    def token(self, **parameters):
        return self.curl("GET", f"{self.hdfs.root}/", "GETDELEGATIONTOKEN", **parameters)["Token"]["urlString"]


@pytest.fixture
def guarded(sync, secure, delta):
    return SecureTable(sync, secure, delta)


@pytest.mark.parametrize("options", [{}, {"hadoop.security.authentication": "kerberos"}], ids=["learnt", "set"])
def test_a_kerberos_ticket(guarded, options):
    guarded.sync(options, guarded.user | {"HADOOP_USER_NAME": "other"})
    assert guarded.owner() == USER


def test_no_kerberos_ticket(guarded):
    run = guarded.sync({}, guarded.user | {"KRB5CCNAME": "/nonexistent"}, status=FAILED)
    assert "Kerberos gives no credentials; run kinit" in run.stderr


def test_a_ticket_buys_one_token_which_is_replaced_when_lost_and_cancelled_at_the_end(guarded):
    tokens = []

    def watch(request):
        if (token := request.query.get("delegation")) and token not in tokens:
            tokens.append(token)
        if request.query["op"] == "RENAME" and len(tokens) == 1:
            guarded.curl("PUT", f"{guarded.hdfs.root}/", "CANCELDELEGATIONTOKEN", token=token)
        return forward(replace(request, target=request.target.replace("//localhost:", "//127.0.0.1:")))

    with serving(watch) as proxy:
        run = guarded.sync({"proxy_url": proxy.url, "parallel_requests": 1}, guarded.user)
    assert len(tokens) == 2 and not any(token in run.stdout + run.stderr for token in tokens)
    assert not any("authorization" in request.headers for request in proxy.requests if "delegation" in request.query)
    assert "InvalidToken" in guarded.sync({"hdfs_delegation_token": tokens[1]}, {}, status=FAILED).stderr


@pytest.mark.parametrize("place", ["option", "file", "file by address"])
def test_a_delegation_token(guarded, tmp_path, place):
    service = "127.0.0.1:8020" if place == "file by address" else f"ha-hdfs:{NAME_SERVICE}"
    token, file = guarded.token(service=service, kind="HDFS_DELEGATION_TOKEN"), tmp_path / "tokens"
    foreign = b"\x01a" + b"\x8f\x80" + b"i" * 128 + b"\x01p\x15HDFS_DELEGATION_TOKEN\x0dha-hdfs:other"
    file.write_bytes(b"HDTS\x00\x02" + foreign + b"\x01b" + base64.urlsafe_b64decode(token + "==") + b"\x00")
    if place == "file by address":
        guarded.target = guarded.target.replace(guarded.hdfs.root, f"webhdfs://{guarded.hdfs.addresses[1]}")
    run = guarded.sync(
        *(
            ({"hdfs_delegation_token": token}, {})
            if place == "option"
            else ({}, {"HADOOP_TOKEN_FILE_LOCATION": str(file)})
        )
    )
    assert guarded.owner() == USER and token not in run.stdout + run.stderr


@pytest.mark.parametrize(
    "content", [b"", b"HDTS\x01\x00", b"HDTS\x00\x01\x8c\xff\xff\xff\xff", b"HDTS\x00\x01\x00\x05ab"]
)
def test_a_bad_token_file(sync, hdfs, tmp_path, content):
    (tmp_path / "tokens").write_bytes(content)
    env = {"HADOOP_TOKEN_FILE_LOCATION": str(tmp_path / "tokens")}
    run = sync(hdfs.new_folder(), "DELTA", *hadoop_file(tmp_path, hdfs.site), env=env, status=USAGE)
    assert "is not a token file" in run.stderr
