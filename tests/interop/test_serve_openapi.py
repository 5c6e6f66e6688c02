"""schemathesis holds xt-serve to its OpenAPI file, with all of its checks."""

import json
import os
import subprocess

import pytest

from servers.process import installed
from support.program import ROOT, TIMEOUT_SECONDS
from support.serve import TOKEN
from support.tables import append_iceberg, sample


@pytest.mark.servers
def test_schemathesis(start_server, people, delta, tmp_path):
    append_iceberg(delta, sample(0, 1))  # which makes its Iceberg target a refused one
    server = start_server("--allow", tmp_path, "--drain-timeout", 0, env={"XT_SERVE_TOKEN": TOKEN})
    setup = ROOT / "tests/interop/openapi"
    program = [installed("schemathesis") / "bin/schemathesis", "--config-file", setup / "schemathesis.toml"]
    done = subprocess.run(
        [*program, "run", f"{server.url}/openapi.yaml", "--url", server.url, "-H", f"Authorization: Bearer {TOKEN}"],
        cwd=tmp_path,
        env={
            **os.environ,
            "SCHEMATHESIS_HOOKS": str(setup / "hooks.py"),
            "TABLES": json.dumps([str(people), str(delta), str(tmp_path / "absent"), None]),
        },
        capture_output=True,
        text=True,
        timeout=TIMEOUT_SECONDS,
    )
    print(done.stdout, done.stderr)
    assert done.returncode == 0
    server.headers = {"Authorization": f"Bearer {TOKEN}"}
    assert {"202", "400", "403", "404", "422"} <= {labels["code"] for labels, _ in server.samples("http_replies_total")}
    assert server.metric("target_commits_total", table=people, format="ICEBERG")
