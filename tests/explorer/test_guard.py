import pytest
from fastapi.testclient import TestClient

from steadytopics import SteadyTopicsError
from steadytopics.explorer import guard, server
from steadytopics.explorer.app import create_app
from steadytopics.explorer.workspace import Workspace


def rename(site, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    fields = {"name": "Theirs", "seen": site.workspace.opened.view.stamp}
    return site.client.post("/topics/0/rename", data=fields, headers=headers).status_code


def test_nothing_is_answered_without_the_token(site):
    site.client.cookies.clear()
    for path in ("/", "/?token=", "/?token=é", "/document/text?id=music-0-1", "/stamp", "/style.css"):
        assert site.client.get(path).status_code == 403
    assert rename(site) == rename(site, cookie="steadytopics-=") == 403
    assert site.workspace.jobs.last is None


def test_the_token_that_starts_the_browser_works_once(hobbies_path):
    tokens = guard.Tokens()
    app, address = create_app(Workspace(hobbies_path), tokens), f"/stamp?token={tokens.single_use}"
    owner, other = (TestClient(app, base_url="http://127.0.0.1") for _ in range(2))
    assert "HttpOnly" in owner.get(address).headers["set-cookie"]
    assert (other.get(address).status_code, owner.get(address).status_code) == (403, 200)


def test_only_loopback_names_are_answered(site):
    [token] = site.client.cookies.values()

    def status(host):
        return site.client.get("/", params={"token": token}, headers={"host": host}).status_code

    assert {status(host) for host in ("localhost:9000", "127.0.0.1", "[::1]:80")} == {200}
    assert {status(host) for host in ("other.example", "localhost.other.example", "127.0.0.1@x", "")} == {400}


def test_writes_from_other_sites_are_refused(site):
    assert rename(site, origin="http://other.example") == 403
    assert rename(site, origin="http://127.0.0.1:3000") == 403
    assert rename(site, origin="null") == 403
    assert rename(site, sec_fetch_site="same-site") == 403
    assert site.client.get("/topics/0/retire").status_code == 405
    assert site.workspace.jobs.last is None
    assert rename(site, origin="http://127.0.0.1", sec_fetch_site="same-origin") == 200


def test_an_upload_over_the_limit_or_of_no_stated_size_is_refused(site, news_path, monkeypatch):
    monkeypatch.setattr(guard, "UPLOAD_BYTES", 1000)
    assert site.client.post("/uploads", files={"files": news_path.read_bytes()}).status_code == 413
    assert site.client.post("/uploads", content=iter([b"endless"])).status_code == 411
    assert site.workspace.jobs.last is None


def test_every_answer_forbids_other_hosts_and_inline_code(site):
    for path in ("/", "/nothing", "/static/explorer.js", "/document/text?id=music-0-1"):
        headers = site.client.get(path).headers
        rules = dict(rule.split(maxsplit=1) for rule in headers["content-security-policy"].split(";"))
        assert rules["default-src"] == rules["frame-ancestors"] == "'none'"
        assert set(rules.values()) == {"'none'", "'self'"}
        assert headers["x-content-type-options"] == "nosniff"


def test_it_listens_on_loopback_and_steps_aside_only_from_the_usual_port(monkeypatch):
    with server.listening(0) as first:
        host, port = first.getsockname()
        assert host == "127.0.0.1"
        with pytest.raises(SteadyTopicsError, match="Choose another with --port"):
            server.listening(port)
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listening(None) as second:
            assert second.getsockname()[1] != port
