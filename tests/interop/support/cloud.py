"""Keeps the tests away from the user's cloud accounts, and from the metadata service of the machine."""

import os

HIDDEN_PREFIXES = (
    *("AWS_", "AZURE_", "MSI_", "IDENTITY_", "IMDS_", "GOOGLE_", "GCE_", "GCLOUD_", "CLOUDSDK_", "STORAGE_EMULATOR_"),
    *("HADOOP_", "HIVE_", "KRB5", "PYICEBERG_", "DATABRICKS_", "XT_CATALOG_"),
    *("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"),
)
NO_FILE = "/nonexistent"
NO_SERVER = "127.0.0.1:1"

SAFE_DEFAULTS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_EC2_METADATA_SERVICE_ENDPOINT": f"http://{NO_SERVER}",
    "AWS_ENDPOINT_URL": f"http://{NO_SERVER}",
    "AWS_CONFIG_FILE": NO_FILE,
    "AWS_SHARED_CREDENTIALS_FILE": NO_FILE,
    "AZURE_AUTHORITY_HOST": f"http://{NO_SERVER}",
    "AZURE_CONFIG_DIR": NO_FILE,
    "AZURE_POD_IDENTITY_AUTHORITY_HOST": f"http://{NO_SERVER}",
    "CLOUDSDK_CONFIG": NO_FILE,
    "GCE_METADATA_HOST": NO_SERVER,
    "GCE_METADATA_IP": NO_SERVER,
    "NO_GCE_CHECK": "true",
    "STORAGE_EMULATOR_HOST": f"http://{NO_SERVER}",
    "KRB5CCNAME": NO_FILE,
}


def hide_cloud_configuration() -> None:
    """Changes the environment of this process, and so of every program that it starts."""
    for name in [name for name in os.environ if name.upper().startswith(HIDDEN_PREFIXES)]:
        del os.environ[name]
    os.environ.update(SAFE_DEFAULTS)
