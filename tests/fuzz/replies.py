"""Seeds that hold the replies of stores and catalogs, in the form of support/xt-sandbox.h."""

import json
import struct
from collections.abc import Iterator

from tables import Parts, Table, join, sync

SERVER = "http://127.0.0.1:9"
DATE = "Fri, 15 Jan 2027 08:00:00 GMT"
TIME = "2027-01-15T09:00:00.000Z"
CONTENT = "0123456789abcdef"
INPUT = "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat"
SERDE = "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe"
TOKEN = {"access_token": "made-up", "expires_in": "3600", "expires_on": 1800003600}
AWS_KEYS = {"AccessKeyId": "made-up", "SecretAccessKey": "made-up", "SessionToken": "made-up", "Expiration": TIME}


def reply(request: str, body: object = "", status: int = 200, **headers: str) -> tuple[str, bytes]:
    lines = [str(status), *(f"{name.replace('_', '-')}: {value}" for name, value in headers.items())]
    return f"@{request}", ("\n".join(lines) + "\n\n" + (body if isinstance(body, str) else json.dumps(body))).encode()


def xml(**elements: object) -> str:
    return "".join(f"<{name}>{value}</{name}>" for name, value in elements.items())


def ranges(request: str, *spans: tuple[int, int]) -> Parts:
    """Of a file of 48 bytes."""
    return [
        reply(request, "x" * (end - at), 206, content_range=f"bytes {at}-{end - 1}/48", etag='"e"') for at, end in spans
    ]


def s3_steps() -> dict[str, Parts]:
    entry = xml(Key="t/a%20b", Size=1, LastModified=TIME, ETag="&quot;e&quot;")
    page = xml(EncodingType="url", Contents=entry, CommonPrefixes=xml(Prefix="t/d/"))
    error = xml(Error=xml(Code="AuthorizationHeaderMalformed", Message="No.", Region="eu-west-1"))
    pages = [page + xml(IsTruncated="true", NextContinuationToken="n"), page]
    listing = [reply("list-type", xml(ListBucketResult=text)) for text in pages]
    return {
        "stat": [
            reply("HEAD", "", 403),
            *ranges("GET", (47, 48)),
            reply("HEAD", content_length="1", last_modified=DATE),
        ],
        "read": [reply("GET", error, 400), reply("GET", "", 503, retry_after=DATE), reply("GET", CONTENT)],
        "list": listing,
        "walk": listing,
        "ranges": ranges("GET", (16, 48), (0, 16)),
        "create": [reply("PUT", "", status) for status in (200, 412, 0, 200)] + [reply("HEAD", "", 404)],
        "upload": [
            reply("uploads=", xml(Result=xml(UploadId="u"))),
            *[reply("partNumber", etag='"e"')] * 2,
            reply("POST", xml(CompleteMultipartUploadResult="")),
        ],
    }


def gcs_steps() -> dict[str, Parts]:
    entry = {"name": "t/a", "size": "1", "updated": TIME, "generation": "1"}
    page = {"kind": "storage#objects", "items": [entry], "prefixes": ["t/d/"]}
    error = {"error": {"code": 429, "message": "No.", "errors": [{"reason": "rateLimitExceeded"}]}}
    return {
        "stat": [reply("fields=", error, 429), reply("fields=", entry)],
        "list": [reply("prefix=", page | {"nextPageToken": "n"}), reply("prefix=", page)],
        "sized": ranges("alt=media", (32, 48), (16, 32), (0, 32)),
        "delete": [reply("DELETE", "No.", 403, x_guploader_uploadid="u")],
        "upload": [
            reply("resumable", location=f"{SERVER}/?upload_id=u%20"),
            reply("upload_id", "", 308, range="bytes=0-99"),
            reply("upload_id", "", 0),
            reply("upload_id"),
        ],
    }


def azure_steps() -> dict[str, Parts]:
    properties = xml(**{"Content-Length": 1, "Last-Modified": DATE, "Etag": "e", "ResourceType": "file"})
    blob = '<Name Encoded="true">t/a%20</Name>' + xml(Properties=properties, Metadata=xml(hdi_isfolder="false"))
    page = xml(Blobs=xml(Blob=blob, BlobPrefix=xml(Name="t/d/")))
    stat = reply("HEAD", content_length="48", last_modified=DATE, x_ms_resource_type="file")
    return {
        "list": [reply("comp=list", xml(EnumerationResults=page + xml(NextMarker=mark))) for mark in ("n", "")],
        "ranges": [stat, *ranges("range:", (32, 48), (16, 32), (0, 32))],
        "create": [reply("PUT"), reply("PUT", "", 409, x_ms_error_code="BlobAlreadyExists"), reply("PUT", "", 201)],
        "upload": [*[reply("blockid")] * 2, reply("blocklist", xml(Error=xml(Code="InvalidBlockList")), 400)],
    }


def hdfs_steps() -> dict[str, Parts]:
    status = {"pathSuffix": "a", "type": "FILE", "length": 48, "modificationTime": 1, "fileId": 2}
    page = {"partialListing": {"FileStatuses": {"FileStatus": [status]}}}
    listing = [reply("LISTSTATUS", {"DirectoryListing": page | {"remainingEntries": left}}) for left in (1, 0)]
    standby = {"RemoteException": {"exception": "StandbyException", "message": "No."}}
    datanode = "http://127.0.0.2/webhdfs/v1/node?op=OPEN&namenoderpcaddress=ns&offset=0"
    return {
        "stat": [reply("GETFILESTATUS", standby, 403), reply("GETFILESTATUS", {"FileStatus": status})],
        "list": listing,
        "read": [reply("OPEN", "", 307, location=datanode), reply("node", CONTENT)],
        "create": [
            reply("CREATE", "", 307, location="http://127.0.0.2/node"),
            reply("/node", "", 201),
            listing[1],
            reply("RENAME", {"boolean": False}),
            reply("GETFILESTATUS", {"FileStatus": status}),
        ],
    }


def s3_identities() -> list[tuple[str, Parts]]:
    role = b"[default]\nrole_arn = arn\nsource_profile = base\ns3 =\n  addressing_style = path\n[profile base]\n"
    sts = reply("POST", xml(Response=xml(AssumeRoleResult=xml(Credentials=xml(**AWS_KEYS)))))
    instance = [reply("api/token", "t"), reply("credentials/ ", "role\n"), reply("credentials/role", AWS_KEYS)]
    return [
        ("storage.aws_access_key_id=made-up\nstorage.aws_secret_access_key=made-up", []),
        (
            f"$AWS_ENDPOINT_URL_STS={SERVER}",
            [("/home/.aws/config", role + b"aws_access_key_id=made-up\naws_secret_access_key=made-up"), sts],
        ),
        (f"$AWS_CONTAINER_CREDENTIALS_FULL_URI={SERVER}/agent", [reply("/agent", AWS_KEYS)]),
        ("", instance),
    ]


def gcs_identities() -> list[tuple[str, Parts]]:
    user = {"type": "authorized_user", "refresh_token": "made-up", "token_uri": f"{SERVER}/token"}
    pool = {
        "type": "external_account",
        "token_url": f"{SERVER}/token",
        "service_account_impersonation_url": f"{SERVER}/as",
        "credential_source": {
            "url": f"{SERVER}/who",
            "headers": {"a": "b"},
            "format": {"subject_token_field_name": "t"},
        },
    }
    exchange = [reply("/who", {"t": "made-up"}), reply("/as", {"accessToken": "made-up", "expireTime": TIME})]
    return [
        ("storage.service_account=/key", [("/key", json.dumps(user).encode()), reply("/token", TOKEN)]),
        ("storage.service_account=/key", [("/key", json.dumps(pool).encode()), reply("/token", TOKEN), *exchange]),
        ("", [reply("computeMetadata", TOKEN)]),
    ]


def azure_identities() -> list[tuple[str, Parts]]:
    client = f"storage.client_id=i\nstorage.client_secret=made-up\nstorage.tenant_id=t\nstorage.authority_host={SERVER}"
    return [
        ("storage.connection_string=AccountName=a;AccountKey=bWFkZSB1cA==", []),
        ("storage.sas_token=?sv=1&sig=made%20up", []),
        (client, [reply("/token", TOKEN)]),
        ("", [reply("/token", TOKEN)]),
    ]


def hdfs_identities() -> list[tuple[str, Parts]]:
    settings = {"dfs.ha.namenodes.ns": "a,b", "dfs.namenode.rpc-address.ns.a": "${host}:8020", "host": "127.0.0.1"}
    site = xml(configuration="".join(xml(property=xml(name=name, value=value)) for name, value in settings.items()))
    token = b"".join(bytes([len(text)]) + text for text in [b"a", b"i", b"p", b"HDFS_DELEGATION_TOKEN", b"ha-hdfs:ns"])
    files = [("/conf/hdfs-site.xml", site.encode()), ("/tokens", b"HDTS\0\1" + token)]
    kerberos = "storage.hadoop.security.authentication=kerberos"
    return [
        ("$HADOOP_CONF_DIR=/conf\n$HADOOP_TOKEN_FILE_LOCATION=/tokens", files),
        (kerberos, [reply("GETDELEGATIONTOKEN", {"Token": {"urlString": "made-up"}})]),
    ]


def stores() -> Iterator[bytes]:
    for location, endpoint, identities, steps in [
        ("s3://b/t", f"storage.endpoint_url={SERVER}", s3_identities(), s3_steps()),
        ("gs://b/t", f"storage.base_url={SERVER}", gcs_identities(), gcs_steps()),
        ("abfss://c@a/t", f"storage.azure_endpoint={SERVER}", azure_identities(), azure_steps()),
        ("hdfs://ns/t", "", hdfs_identities(), hdfs_steps()),
    ]:
        for turn, (verb, replies) in enumerate(steps.items()):
            options, asked = identities[turn % len(identities)]
            yield join(f"storage.max_retries=2\n{endpoint}\n{options}\n{verb} {location}", asked + replies)


def thrift(value: object) -> tuple[int, bytes]:
    """Returns its type and its bytes. A dictionary with numbers for keys is a struct, and a tuple holds an i64."""
    if isinstance(value, str):
        return 11, struct.pack(">I", len(value.encode())) + value.encode()
    if isinstance(value, int):
        return 8, struct.pack(">i", value)
    if isinstance(value, tuple):
        return 10, struct.pack(">q", *value)
    if isinstance(value, list):
        return 15, struct.pack(">BI", thrift(value[0])[0], len(value)) + b"".join(thrift(item)[1] for item in value)
    assert isinstance(value, dict)
    if any(isinstance(key, str) for key in value):
        pairs = b"".join(thrift(key)[1] + thrift(text)[1] for key, text in value.items())
        return 13, struct.pack(">BBI", 11, 11, len(value)) + pairs
    return 12, b"".join(struct.pack(">Bh", thrift(v)[0], key) + thrift(v)[1] for key, v in value.items()) + b"\0"


def hive_replies(root: str, parameters: dict[str, str], keys: list[str]) -> Parts:
    storage = {1: [{1: "id", 2: "int", 3: "été"}], 2: f"file:{root}", 3: INPUT, 7: {2: SERDE, 3: {"path": root}}}
    table = {1: "t", 2: "db", 7: storage, 8: [{1: key, 2: "string"} for key in keys], 9: parameters}
    lock = {1: (7,), 8: (900000,), 10: "user", 11: "host", 13: "xtkit"}
    results: dict[str, object] = {
        "get_table_req": {1: {key: value for key, value in table.items() if value}},
        "get_all_tables": ["t"],
        "get_partition_names": ["k=1"],
        "get_partitions_by_names": [{1: ["1"], 6: {2: f"file:{root}/k=1"}}],
        "show_locks": {1: [lock, lock | {1: (6,), 8: (1,)}]},
        "check_lock": {1: (7,), 2: 1},
    }
    calls = [(f"@{name}", thrift({0: result})[1]) for name, result in results.items()]
    done = [(f"@{name}", b"\0") for name in ("set_ugi", "unlock", "heartbeat", "_database", "partitions_req")]
    done += [(f"@{verb}_table", b"\0") for verb in ("create", "alter", "drop")]
    return [call for call in [*calls, *done, ("@lock", thrift({0: {1: (7,), 2: 2}})[1])] for _ in range(5)]


def glue_replies(root: str, parameters: dict[str, str], keys: list[str]) -> Parts:
    storage = {
        "Location": f"file:{root}",
        "InputFormat": INPUT,
        "Columns": [{"Name": "id", "Type": "int", "Comment": "été", "Parameters": {"a": "b"}}],
        "SerdeInfo": {"SerializationLibrary": SERDE, "Parameters": {"path": root}},
    }
    partition_keys = [{"Name": key, "Type": "string"} for key in keys]
    table = {"VersionId": "1", "Parameters": parameters, "StorageDescriptor": storage, "PartitionKeys": partition_keys}
    failure = {"PartitionValues": ["1"], "ErrorDetail": {"ErrorCode": "AlreadyExistsException"}}
    return [
        reply("GetTables;", {"TableList": [{"Name": "t"}], "NextToken": "n"}),
        reply("GetTables;", {}),
        *[reply("GetTable;", {"Table": table})] * 3,
        reply("GetPartitions", {"Partitions": [{"Values": ["1"], "StorageDescriptor": {"Location": f"{root}/k=1"}}]}),
        reply("BatchCreate", {"Errors": [failure]}),
        reply("CreateTable", {"__type": "glue#EntityNotFoundException", "Message": "No."}, 400),
        *[reply("AWSGlue", {})] * 5,
    ]


def rest_replies(location: str, metadata: object) -> Parts:
    table = {
        "metadata-location": location,
        "metadata": metadata,
        "config": {"s3.region": "eu-west-1"},
        "storage-credentials": [{"prefix": "/", "config": {"s3.access-key-id": "made-up"}}],
    }
    return [
        reply("/tokens", TOKEN),
        reply("/config", {"defaults": {"header.a": "b"}, "overrides": {"prefix": "p", "uri": SERVER}}),
        *[reply(f"GET {SERVER}/v1/p/namespaces/db/tables/t", table)] * 2,
        reply("/tables ", {"identifiers": [{"name": "t"}], "next-page-token": "n"}),
        reply("pageToken", {}),
        reply("POST", {"error": {"type": "CommitFailedException", "message": "No.", "code": 409}}, 409),
        reply("POST", table),
    ]


HIVE = "catalog=thrift://127.0.0.1\ncatalog.lock-wait=2"
GLUE = f"catalog=glue://\ncatalog.endpoint={SERVER}\ncatalog.region=eu-west-1\ncatalog.skip_signature=true"
REST = f"catalog={SERVER}\ncatalog.credential=made:up"


def catalogs(table: Table, keys: list[str], iceberg: Parts) -> Iterator[bytes]:
    """The table is plain Parquet with these partition keys. It has the files of `iceberg` after its first stage."""
    root = table.head.split()[0].removeprefix("basepath=")
    location, metadata = next(part for part in iceberg if part[0].endswith(".metadata.json"))
    entries = {
        "PARQUET": {"EXTERNAL": "TRUE"},
        "DELTA": {"spark.sql.sources.provider": "delta"},
        "HUDI": {"spark.sql.sources.provider": "hudi"},
        "ICEBERG": {"table_type": "ICEBERG", "metadata_location": location},
    }
    scripts = [(REST, "ICEBERG", rest_replies(location, json.loads(metadata)))]
    for name, parameters in entries.items():
        entry = (root, parameters, keys if name in ("PARQUET", "HUDI") else [])
        scripts += [(HIVE, name, hive_replies(*entry)), (GLUE, name, glue_replies(*entry))]
    for options, name, replies in scripts:
        files = (iceberg if name == "ICEBERG" else []) + table.stages[0]
        options += "\ncatalog.max_retries=1"
        if name != "PARQUET":
            yield join(table.head, [*files, *replies, sync(f"{name}\nregister-as=db.t\nforce=true\n{options}")])
        if name in ("PARQUET", "ICEBERG"):
            yield join(table.head, [*files, *replies, ("!sync", f"table=db.t\ntargets=DELTA\n{options}".encode())])
            yield join(table.head, [*replies, ("!list", f"table=db.*\n{options}".encode())])
