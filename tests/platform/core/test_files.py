import os
from pathlib import Path

import pytest

from zoomqa import ZoomQAError
from zoomqa.core.files import decode, replacing


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", ["The limit is ≥70 units.", "x − 5", "a,b\n£,1", "휴가", "\x1b[2J"]
)
def test_unicode_is_never_taken_for_anything_else(text, encoding):
    assert decode(text.encode(encoding), "a") == text


@pytest.mark.parametrize("text", ["Tea;£5", "50 µg", "Ærø", "Pääsiäinen • • • • • —————"])
def test_windows_1252_is_read_with_a_warning(text, caplog):
    assert decode(text.encode("cp1252"), "a") == text
    assert "Windows-1252" in caplog.text


@pytest.mark.parametrize(
    "data", ["Матч отменили.".encode("cp1251"), "比赛因大雨取消了".encode("gbk"), b"\xff\xfea"]
)
def test_another_encoding_is_refused(data):
    with pytest.raises(ZoomQAError, match="save it as UTF-8"):
        decode(data, "a")


def test_a_file_is_replaced_as_on_windows(tmp_path, monkeypatch):
    """There it has no owner to copy, and can't be replaced while a search has it open."""
    (path := tmp_path / "a").write_text("old")
    replace, refusals = Path.replace, [PermissionError(13, "Access is denied")]

    def once_refused(scratch, target):
        if refusals:
            raise refusals.pop()
        return replace(scratch, target)

    monkeypatch.delattr(os, "chown", raising=False)
    monkeypatch.setattr(Path, "replace", once_refused)
    with replacing(path) as scratch:
        scratch.write_text("new")
    assert (path.read_text(), refusals) == ("new", [])
