"""xt-serve's status page, in headless Chromium. The screenshots stay in each test's temporary folder."""

import re

import pytest

from support.browser import run_browser
from support.serve import TOKEN, order, until
from support.tables import append_delta, sample, write_config

pytestmark = pytest.mark.servers

FITS = "document.documentElement.scrollWidth <= document.documentElement.clientWidth"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with run_browser(tmp_path_factory.mktemp("chromium")) as browser:
        yield browser


def test_it_shows_formats_lag_and_errors_and_follows_the_server(browser, start_server, people, delta, tmp_path):
    (broken := delta / "_delta_log/00000000000000000001.json").write_text("{")
    tables = [{"tableBasePath": table} for table in (people, delta)]
    config = write_config(tmp_path, tables, targetFormats="ICEBERG,DELTA")
    server = start_server("--allow", tmp_path, "-d", config, "-t", 3600)
    server.wait_for_first_round()
    browser.open(server.url)
    browser.screenshot(tmp_path / "page.png")
    assert browser.evaluate("document.title") == "1 failing · xt-serve"
    assert (browser.texts(".name"), browser.texts(".state")) == (["delta", "people"], ["Failing", "In sync"])
    assert browser.texts(".source .format") == ["DELTA", "HUDI"]
    assert browser.texts("tr.synced .target .format") == ["ICEBERG", "DELTA"]
    assert [bool(re.match(r"<?\d+ (s|min)", lag)) for lag in browser.texts(".lag")] == [True, True]
    assert broken.name in browser.texts(".message")[0]
    assert browser.texts("form, button") == []

    browser.evaluate("document.getElementById('filter').focus()")
    browser.call("Input.insertText", text="hudi PEOPLE")
    assert (browser.texts(".name"), browser.texts("#shown")) == (["people"], ["1 of 2 tables"])

    append_delta(tmp_path / "asked", sample(0, 1))
    server.post(order(tmp_path / "asked"))
    until(lambda: browser.texts("#shown") == ["1 of 3 tables"])
    assert browser.texts("#synced") == ["2"] and browser.complaints == []

    server.stop()
    assert "does not answer" in until(lambda: browser.texts("#stale"))[0]


def test_names_and_errors_stay_text(browser, start_server, tmp_path):
    shown_as = {
        "<img src=x onerror=document.title='run'>": None,
        "\"><script>document.title='run'<!--": None,
        "&lt;b&gt; %s%n {{7*7}} 表 é": None,
        "W" * 250: None,
        "a\u202egnp.exe": "a\\u202egnp.exe",
        "two\nlines\x1b[31m": "two\\nlines\\x1b[31m",
    }
    for name in list(shown_as)[::2]:
        append_delta(tmp_path / "plain", sample(0, 1))
        (tmp_path / "plain").rename(tmp_path / name)
    tables = [{"tableBasePath": tmp_path / name} for name in shown_as]
    server = start_server("-d", write_config(tmp_path, tables, targetFormats="ICEBERG"), "-t", 3600)
    server.wait_for_first_round()
    browser.open(server.url)
    browser.evaluate("document.getElementById('rows').isFirst = true")
    until(lambda: browser.evaluate("!document.getElementById('rows').isFirst"))
    browser.screenshot(tmp_path / "page.png")

    names = [shown or name for name, shown in shown_as.items()]
    assert sorted(browser.texts(".name")) == sorted(names)
    assert all(f"{name} does not exist" in "".join(browser.texts(".message")) for name in names[1::2])
    assert browser.evaluate("document.querySelectorAll('main :is(img, script, b)').length") == 0
    assert browser.evaluate("document.title") == "3 failing · xt-serve" and browser.complaints == []
    assert browser.evaluate(FITS)
    browser.open(server.url, width=400)
    browser.screenshot(tmp_path / "narrow.png")
    assert browser.evaluate(FITS)


def test_a_browser_gives_the_token_as_a_password(browser, start_server, delta, tmp_path):
    server = start_server("--allow", tmp_path, env={"XT_SERVE_TOKEN": TOKEN})
    browser.open(server.url.replace("//", f"//anyone:{TOKEN}@"))
    assert "No tables yet" in browser.texts(".empty")[0]
    server.post(order(delta), {"Authorization": f"Bearer {TOKEN}"})
    until(lambda: browser.texts(".name") == ["delta"])
    assert browser.texts(".tag") == ["on request"]
