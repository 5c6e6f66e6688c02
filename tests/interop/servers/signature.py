"""Checks AWS signatures with botocore's signer."""

import re

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials

from .mock import Request

KEY, SECRET, REGION = "made-up-key", "made-up-secret-4711", "eu-west-1"


def is_signed(request: Request, service: str) -> bool:
    """Whether it bears the signature of KEY and SECRET, for REGION."""
    found = re.fullmatch(
        rf"AWS4-HMAC-SHA256 Credential={KEY}/\d+/{REGION}/{service}/aws4_request, ?SignedHeaders=(.+), ?Signature=(.+)",
        request.headers.get("authorization", ""),
    )
    if not found:
        return False
    headers = {name: request.headers[name] for name in found[1].split(";")}
    same = AWSRequest(request.method, f"http://{headers['host']}{request.target}", headers, request.body)
    same.context["timestamp"] = headers["x-amz-date"]
    signer = SigV4Auth(Credentials(KEY, SECRET), service, REGION)
    return bool(found[2] == signer.signature(signer.string_to_sign(same, signer.canonical_request(same)), same))
