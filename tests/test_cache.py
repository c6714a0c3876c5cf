from hashlib import sha256

import pytest

from aeroprog.core.cache import Cache
from aeroprog.errors import UserError


def test_a_digest_follows_the_files_content(tmp_path):
    cache, path = Cache.open(tmp_path / "cache", create=True), tmp_path / "flight.csv"
    for content in (b"a", b"b", b"b"):
        path.write_bytes(content)
        assert cache.contents([path, tmp_path / "absent"]) == [sha256(content).digest(), b""]


def test_a_damaged_cache_is_named(tmp_path):
    cache = Cache.open(tmp_path, create=True)
    cache.path.write_text("not a database, whatever its name")
    with pytest.raises(UserError, match="Delete it"):
        cache.get([b"key"])
