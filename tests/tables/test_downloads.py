import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from aeroprog.errors import UserError
from aeroprog.tables.downloads import Download

SHA256 = hashlib.sha256(b"a,b\n").hexdigest()


@pytest.fixture
def url(tmp_path):
    (tmp_path / "t.csv").write_bytes(b"a,b\n")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}/"
    server.shutdown()
    server.server_close()


def test_a_file_is_fetched_once_and_then_checked(url, tmp_path):
    download = Download("set", url, {"t.csv": SHA256})
    (path,) = download.fetch(tmp_path / "data")
    (tmp_path / "t.csv").unlink()
    assert download.fetch(tmp_path / "data")[0].read_bytes() == b"a,b\n"
    path.write_text("edited")
    with pytest.raises(UserError, match="not the published file"):
        download.fetch(tmp_path / "data")


@pytest.mark.parametrize(
    ("name", "message"), [("t.csv", "wrong checksum"), ("gone.csv", "cannot be fetched")]
)
def test_a_failed_download_leaves_nothing(url, tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        Download("set", url, {name: "0" * 64}).fetch(tmp_path / "data")
    assert not list((tmp_path / "data" / "set").iterdir())
