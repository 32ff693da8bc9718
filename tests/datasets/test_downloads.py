import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from core.datasets.sources import downloads
from core.datasets.sources.downloads import DOWNLOADS, RemoteFile, fetch
from core.domain import TraitscopeError

CONTENT = bytes(range(256)) * 40
CHECKSUM = f"sha256:{hashlib.sha256(CONTENT).hexdigest()}"


class Handler(BaseHTTPRequestHandler):
    """Serves `files`. Each entry of `script` spoils one reply: a status, or the bytes to send."""

    def do_GET(self):
        server = self.server
        step = server.script.pop(0) if server.script else {}
        content = server.files.get(self.path[1:])
        if content is None or "status" in step:
            self.send_response(step.get("status", 404))
            self.send_header("Retry-After", step.get("wait", ""))
            return self.end_headers()
        tag = f'"{hashlib.sha256(content).hexdigest()}"'
        asked = int(self.headers.get("Range", "bytes=0-")[6:-1])
        start = asked if server.ranges and self.headers.get("If-Range") == tag else 0
        server.starts.append(start)
        self.send_response(206 if start else 200)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", len(content) - start)
        self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.end_headers()
        return self.wfile.write(content[start:][: step.get("bytes")])

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.files, running.script, running.starts = {"a.zip": CONTENT}, [], []
        running.waits = []
        monkeypatch.setattr(downloads, "time", SimpleNamespace(sleep=running.waits.append))
        running.ranges, running.url = True, f"http://127.0.0.1:{running.server_port}"
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def get(server, tmp_path):
    def get(checksum=CHECKSUM, on_bytes=lambda have, total: None):
        return fetch(RemoteFile(f"{server.url}/a.zip", checksum), tmp_path, on_bytes).read_bytes()

    return get


def test_a_broken_connection_resumes_and_a_finished_file_is_not_fetched_again(server, get):
    server.script, seen = [{"bytes": 1000}, {"status": 503}, {"bytes": 500}], []
    assert get(on_bytes=lambda *progress: seen.append(progress)) == get() == CONTENT
    assert server.starts == [0, 1000, 1500]
    assert seen == sorted(seen) and seen[-1] == (len(CONTENT), len(CONTENT))


@pytest.mark.parametrize(("change", "start"), [(None, 1000), ("ranges", 0), ("content", 0)])
def test_a_later_attempt_continues_if_it_can(server, get, change, start):
    server.script = [{"bytes": 1000}, *[{"status": 503}] * 4]
    with pytest.raises(TraitscopeError, match=r"503.*resume"):
        get("")
    server.ranges = change != "ranges"
    server.files["a.zip"] = expected = CONTENT[::-1] if change == "content" else CONTENT
    assert get("") == expected and server.starts == [0, start]


def test_a_server_that_always_breaks_off_is_given_up(server, get):
    server.ranges, server.script = False, [{"bytes": 10 + n % 2} for n in range(50)]
    with pytest.raises(TraitscopeError, match="Can't download"):
        get()


def test_retries_wait_longer_each_time_or_as_long_as_the_server_asks(server, get):
    server.script = [{"status": 503}, {"status": 429, "wait": "30"}, {"status": 503}]
    assert get() == CONTENT and server.waits == [1, 30, 4]


def test_a_long_wait_is_reported_rather_than_sat_out(server, get):
    server.script = [{"status": 429, "wait": "3600"}]
    with pytest.raises(TraitscopeError, match=r"429.*wait 60 minutes"):
        get()
    assert not server.waits


def test_a_wrong_checksum_discards_the_file(get, tmp_path):
    with pytest.raises(TraitscopeError, match="does not match its checksum"):
        get("md5:00")
    assert not list(tmp_path.glob("a.zip*"))


def test_the_real_archive_matches_its_checksum_and_imports(server, workspace, shared_datasets):
    server.files["ml-latest-small.zip"] = (shared_datasets / "ml-latest-small.zip").read_bytes()
    dataset = workspace.datasets.download("ml-latest-small", mirror=server.url, sample_users=20)
    assert (dataset.name, dataset.n_users) == ("ml-latest-small", 20)
    workspace.datasets.delete(dataset.name)
    assert not list(workspace.home.glob("downloads/*"))


def test_without_a_checksum_a_damaged_file_is_caught_and_fetched_afresh(server, workspace):
    review = b'{"rating": 5, "parent_asin": "B1", "user_id": "U", "timestamp": 1547589356557}\n'
    server.files["All_Beauty.jsonl.gz"] = gzip.compress(review)[:-4]
    with pytest.raises(TraitscopeError, match="404"):
        workspace.datasets.download("amazon-beauty", mirror=server.url)
    server.files["meta_All_Beauty.jsonl.gz"] = gzip.compress(
        b'{"parent_asin": "B1", "title": "Soap"}'
    )
    with pytest.raises(TraitscopeError, match="truncated"):
        workspace.datasets.download("amazon-beauty", mirror=server.url)
    server.files["All_Beauty.jsonl.gz"] = gzip.compress(review)
    assert workspace.datasets.download("amazon-beauty", mirror=server.url).n_events == 1
    assert "No checksum" in DOWNLOADS["amazon-beauty"].verification


def test_downloaded_files_go_with_the_last_dataset_made_from_them(server, cli, home):
    review = b'{"rating": 5, "parent_asin": "B1", "user_id": "U", "timestamp": 1547589356557}\n'
    server.files["All_Beauty.jsonl.gz"] = gzip.compress(review)
    server.files["meta_All_Beauty.jsonl.gz"] = gzip.compress(
        b'{"parent_asin": "B1", "title": "Soap"}'
    )
    for name in ("first", "second"):
        assert cli("download", "amazon-beauty", "--name", name, "--mirror", server.url).code == 0
    cli("datasets", "delete", "first")
    assert list(home.glob("downloads/*/*.gz"))
    cli("datasets", "delete", "second")
    assert not list(home.glob("downloads/*"))
