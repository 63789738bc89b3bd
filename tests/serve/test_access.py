"""Who may see what. The deployments' own code runs in this process."""

import asyncio
import json
import os
import random
import time
from pathlib import Path

import pytest
from fastapi import HTTPException

from in_process import client_of, grant
from serving import KEY
from support import write_lines
from zoomqa import Document, Index, ZoomQAError
from zoomqa_serve.access import key_digest
from zoomqa_serve.app import build
from zoomqa_serve.extraction import Extracted
from zoomqa_serve.settings import ServiceSettings
from zoomqa_serve.uploads import Uploads

FOLDERS = ("staff", "staff/board", "staff2", "hr")
EVENTS = ("the pump stopped", "the filter was blocked", "the river flooded", "the dam broke")
MARKERS = dict(zip(FOLDERS, ("quokka", "axolotl", "numbat", "marzipan"), strict=True))


@pytest.fixture
def drive(tmp_path, monkeypatch):
    """For each folder, what came from it: files, a program's document and a file of pairs."""
    monkeypatch.chdir(tmp_path)
    chance, held = random.Random(0), {}
    for folder, marker in MARKERS.items():
        Path(folder).mkdir()

        def story(marker=marker):
            effect, cause = chance.sample(EVENTS, 2)
            return f"{effect.capitalize()} because {cause} at {marker}. The salary is {marker}."

        Path(folder, f"{marker}.md").write_text(f"# {marker}\n\n{story()} {story()}")
        # Its id claims a place in another folder.
        row = {"id": f"staff/{marker}-row", "text": story(), "kind": "row"}
        Path(folder, ".pairs.csv").write_text(
            f"cause,effect\n{marker} came,{chance.choice(EVENTS)}"
        )
        files = [Path(folder, f"{marker}.md"), write_lines(Path(folder, "rows.jsonl"), [row])]
        held[folder] = [*files, Document(f"{folder}/{marker}-made", story())]
    return held


def indexed(location, drive, folders):
    sources = [source for folder in folders for source in drive[folder]]
    Index(location).update(*sources, relations=[f"{folder}/.pairs.csv" for folder in folders])
    return location


def requests_about(chance, ids):
    """Of every route that reads the index, about what is there and what is not."""
    questions = [f"Why {event}?" for event in EVENTS] + ["What is the salary?"]
    for route, more in (("answer", {"top": 2, "depth": 3}), ("select", {}), ("causes", {})):
        for filters in (
            {},
            {"within": [chance.choice([*FOLDERS, *ids, str(Path("hr").resolve())])]},
            {"meta": {"kind": "row"}},
            {"documents": [{"text": "The pump stopped. The dam broke."}]},
        ):
            yield ("POST", route, {"question": chance.choice(questions), **more, **filters}), {}
    for marker in MARKERS.values():
        yield ("POST", "select", {"question": f"What is {marker}?"}), {}
        yield ("GET", "documents"), {"contains": marker}
    yield ("GET", "documents"), {"offset": 1}
    for route in ("context", "page"):
        yield from ((("GET", route), {"document_id": id_}) for id_ in ids)


@pytest.mark.slow
def test_every_reply_is_that_of_an_index_without_the_other_folders(drive, location):
    chance = random.Random(1)
    whole = client_of(indexed(location, drive, FOLDERS), access="access.yaml")
    ids = whole(KEY, "GET", "documents").json()["ids"]
    # A folder with one below it and one that shares its prefix; and a folder without its parent.
    for number, granted in enumerate([["staff"], ["staff/board", "hr"]]):
        seen = [f for f in FOLDERS if any(Path(f).is_relative_to(each) for each in granted)]
        part = client_of(indexed(f"part{number}", drive, seen))
        grant(ann={"read": granted})
        for request, parameters in requests_about(chance, ids):
            if request[1] != "answer":
                whole(KEY, *request, **parameters)  # It fills the caches.
            reply = whole("ann", *request, **parameters)
            expected = part(KEY, *request, **parameters)
            assert (reply.status_code, reply.json()) == (expected.status_code, expected.json())
            unasked = [m for f, m in MARKERS.items() if f not in seen]
            assert not [
                m for m in unasked if m in reply.text and m not in str([request, parameters])
            ]
        assert MARKERS[seen[0]] in whole("ann", "POST", "select", {"question": "What salary?"}).text


def test_a_change_needs_the_right_to_its_folder_and_tells_of_nothing_hidden(drive, location):
    call = client_of(indexed(location, drive, FOLDERS), access="access.yaml")
    grant(ann={"read": "staff2", "change": "staff"}, bob={"read": "staff"}, eve={})

    def add(key, id_, **more):
        body = {"documents": [{"id": id_, "text": "New."}], **more}
        return call(key, "POST", "documents", body).status_code

    def remove(id_):
        return call("ann", "DELETE", "documents", id=id_).status_code

    assert call("eve", "GET", "documents").json() == {"total": 0, "ids": []}
    assert [add(key, "staff/new") for key in ("bob", KEY, "ann")] == [403, 403, 200]
    elsewhere = ("hr/marzipan.md", "hr/none", "staff2/new", "staff/../hr/a", "staff/marzipan-row")
    assert {add("ann", id_, replace=True) for id_ in elsewhere} == {403}
    assert [add("ann", "staff/quokka.md", replace=each) for each in (False, True)] == [422, 200]
    ids = ("hr/marzipan.md", "hr/none", "staff2/numbat.md", "staff/new")
    assert [*map(remove, ids)] == [404, 404, 403, 200]


def test_an_upload_is_its_senders_alone(drive):
    call = client_of(indexed("index", drive, ["staff"]), access="access.yaml")
    grant(ann={}, bob={})
    call("ann", "POST", "extract")
    assert [call(k, "GET", "context", handle="h").status_code for k in ("ann", "bob")] == [200, 404]


def test_a_proxy_is_believed_only_with_its_key(drive):
    call = client_of(indexed("index", drive, FOLDERS), access="access.yaml")
    Path("access.yaml").write_text(
        f"\ufeffproxy: {{key_sha256: {key_digest('front')}, groups_header: X-Groups}}\r\n"
        "groups: {Löhne: {read: hr}, no: {read: staff2}}\r\n"
        f"people: {{Ann: {{groups: no}}, bob: {{key_sha256: {key_digest('bob')}}}}}\r\n"
    )

    def total(key, *headers):
        reply = call(key, "GET", "documents", headers=headers)
        return reply.json().get("total", reply.status_code)

    ann, groups = ("X-Forwarded-User", "ANN"), (b"X-Groups", "sales, löhne".encode())
    assert (total("front", ann), total("front", ann, groups)) == (3, 6)
    assert total("front", ("X-Forwarded-User", "stranger")) == total("bob", ann, groups) == 0
    assert {total("", ann), total("wrong", ann), total("front"), total("front", ann, ann)} == {401}
    assert total("front", ann, ("Sec-Fetch-Site", "cross-site")) == 403


@pytest.mark.parametrize(
    "text",
    ["people: [", "people: {ann: {reed: hr}}", "people: {ann: {}, Ann: {}}", "format_version: 2"],
)
def test_a_broken_file_lets_in_only_the_key_to_everything(drive, text):
    call = client_of(indexed("index", drive, ["hr"]), access="access.yaml")
    grant(ann={"read": "hr"})
    assert call("ann", "GET", "documents").json()["total"] == 3
    Path("access.yaml").write_text(text)
    assert [call(key, "GET", "documents").status_code for key in ("ann", KEY)] == [503, 200]
    with pytest.raises(ZoomQAError, match=r"access\.yaml"):
        build({"access": "access.yaml"})


@pytest.mark.skipif(os.geteuid(), reason="only root can give a link to another user")
def test_a_granted_folder_can_not_be_swapped_for_a_link(drive):
    call = client_of(indexed("index", drive, ["hr"]), access="access.yaml")
    grant(ann={"read": "mine"})
    Path("mine").symlink_to("hr")
    assert call("ann", "GET", "documents").json()["total"] == 2
    os.lchown("mine", 4321, -1)
    assert call("ann", "GET", "documents").json()["total"] == 0


def test_uploads_are_plain_files_that_expire_and_make_room(tmp_path):
    uploads = Uploads(ServiceSettings(uploads=str(tmp_path), uploads_mb=1))

    def is_kept(handle):
        try:
            return bool(asyncio.run(uploads.text_and_layout("", handle)))
        except HTTPException:
            return False

    for handle in "abc":
        asyncio.run(uploads.keep("", Extracted(handle, handle * 400_000, "{}", b"")))
        time.sleep(0.02)
        assert is_kept("a")
    assert [*map(is_kept, "bc")] == [False, True]
    assert {json.loads(file.read_text())[0][0] for file in tmp_path.iterdir()} == {"a", "c"}
    for file in tmp_path.iterdir():
        os.utime(file, (0, 0))
    assert not is_kept("a")
