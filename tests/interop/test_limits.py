"""Past a limit, a sync names the file, the limit and the way out, within a gigabyte of memory."""

import pytest

from bench.oversized import OVERSIZED
from support.program import DONE, SANITIZER_OPTIONS


@pytest.fixture(scope="module")
def capped(sync):
    """AddressSanitizer reserves terabytes of addresses, so it has to keep the cap itself."""
    if b"__asan_init" not in sync.path.read_bytes():
        return sync.through("prlimit", f"--as={1 << 30}")
    options = "hard_rss_limit_mb=1024:max_allocation_size_mb=1024:quarantine_size_mb=16"
    return sync.through("env", f"ASAN_OPTIONS={SANITIZER_OPTIONS['ASAN_OPTIONS']}:{options}")


@pytest.mark.parametrize("name", OVERSIZED)
def test_past_a_limit(capped, tmp_path, name):
    case = OVERSIZED[name]
    table, file = case.make(tmp_path)
    target = "ICEBERG" if case.format == "DELTA" else "DELTA"
    run = capped(table, target, "--sourceformat", case.format, "--threads=2", status=None)
    (message,) = run.errors
    assert run.status != DONE
    assert str(file) in message
    assert f"is past the limit of {case.limit}; restore the file if it is damaged, or else " in message
    assert len(message) < 1000
    assert not any(target["commits"] for target in run.table["targets"])
    file.unlink()
