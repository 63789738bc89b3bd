"""Questions that are limited to a folder, or by meta."""

import json
import shutil
from pathlib import Path

import pytest

from support import SMALL_READER, EchoReader, write_lines
from zoomqa import Document, EvidenceSelector, Index, ZoomQA, ZoomQAError

ROWS = [
    {"id": "a", "text": "The red boat sank because it leaked.", "year": 2019, "team": "sea"},
    {"id": "b", "text": "The blue boat sank because it burned.", "year": "2020", "team": "sea"},
    {"id": "x/c", "text": "A green boat.", "team": ["air", "sea rescue"], "by": {"name": "Zoë"}},
    {"id": "x/y/d", "text": "A grey boat.", "final": True, "team": 'a:* OR "b"'},
]


def ids(location, **filters):
    (found,) = Index(location).passages(["boat"], limit=20, **filters)
    return sorted(passage.document_id for passage in found)


@pytest.fixture
def rows(location, tmp_path):
    Index(location).update(write_lines(tmp_path / "rows.jsonl", ROWS))
    return location


def test_every_name_must_match_and_any_of_its_values_may(rows):
    for meta, expected in [
        ({"team": "sea"}, ["a", "b"]),
        ({"team": "sea", "year": 2020}, ["b"]),
        ({"year": ["2019", "2020"]}, ["a", "b"]),
        ({"team": "sea rescue"}, ["x/c"]),
        ({"by.name": "Zoë"}, ["x/c"]),
        ({"by": {"name": "Zoë"}}, ["x/c"]),
        ({"final": "true"}, ["x/y/d"]),
        ({"team": 'a:* OR "b"'}, ["x/y/d"]),
    ]:
        assert ids(rows, meta=meta) == expected


def test_a_folder_is_told_by_its_real_path_and_not_by_a_prefix(location, tmp_path, monkeypatch):
    for home, name in [("one", "docs/a.txt"), ("one", "docs2/b.txt"), ("two", "docs/in/c.txt")]:
        (tmp_path / home / name).parent.mkdir(parents=True)
        (tmp_path / home / name).write_text("A boat.")
        monkeypatch.chdir(tmp_path / home)
        Index(location).update(name)
    assert ids(location, within="docs/") == ["docs/in/c.txt"]
    assert ids(location, within=tmp_path / "one" / "docs") == ["docs/a.txt"]
    assert ids(location, within=["../one/docs2/b.txt", "."]) == ["docs/in/c.txt", "docs2/b.txt"]


def test_where_there_is_no_such_folder_ids_are_taken_as_paths(rows):
    assert ids(rows, within="x") == ["x/c", "x/y/d"]
    assert ids(rows, within="x", meta={"final": True}) == ["x/y/d"]


def test_a_filter_comes_before_the_limit_and_changes_no_score(location):
    others = [Document(str(n), "The boat sank because it leaked.") for n in range(30)]
    ours = Document("ours", "The old wooden boat sank because it burned.", meta={"ours": 1})
    Index(location).update(*others, ours)
    (everything,) = Index(location).causes(["boat"], theta=0, limit=99)
    (filtered,) = Index(location).causes(["boat"], theta=0, limit=1, meta={"ours": 1})
    assert filtered == everything[-1:]
    assert filtered[0].cause == "it burned"


@pytest.mark.parametrize("filters", [{"meta": {"taem": "sea"}}, {"within": "nowhere"}])
def test_a_filter_that_matches_no_document_is_an_error(rows, filters):
    with pytest.raises(ZoomQAError, match=r"holds no document (with taem=sea|within nowhere)"):
        ids(rows, **filters)


@pytest.mark.parametrize("filters", [{"meta": {"team": []}}, {"within": ""}, {"within": [""]}])
def test_an_empty_filter_does_not_let_everything_through(tmp_path, filters):
    with pytest.raises(ZoomQAError, match="is empty"):
        ids(tmp_path, **filters)


def test_a_change_of_meta_alone_is_indexed(location):
    for team in ("sea", "air"):
        changes = Index(location).update(Document("d", "A boat.", meta={"team": team}))
    assert changes.replaced == 1
    assert ids(location, meta={"team": "air"}) == ["d"]


def test_answers_and_their_causes_keep_to_the_filter(rows, zoomqa):
    question, options = "Why did the boat sink?", ["--reader", SMALL_READER, "--theta", 0]
    filters = ["--meta", "year=2020", "--meta", "year=1999"]
    answer = json.loads(zoomqa("ask", question, "--index", rows, "--json", *filters, *options)[1])
    assert [each["document_id"] for each in answer["evidence"]] == ["b"]
    assert [each["cause"] for each in answer["causes"]] == ["it burned"]
    evidence = EvidenceSelector(selector="bm25", index=rows).select(question, within="x/y")
    assert [each.text for each in evidence] == ["A grey boat."]


def test_a_filter_needs_an_index(refusal):
    assert "need an --index" in refusal("ask", "Why?", __file__, "--within", ".")
    assert "NAME=VALUE" in refusal("ask", "Why?", "--index", "i", "--meta", "team")
    with pytest.raises(ZoomQAError, match="is for an index"):
        ZoomQA(selector="bm25", reader=EchoReader()).ask("Why?", Document("d", "So."), within="x")


def test_an_earlier_index_can_be_filtered_once_it_is_upgraded(tmp_path):
    index = Index(shutil.copytree(Path(__file__).parents[2] / "formats/v2/index", tmp_path / "i"))
    with pytest.raises(ZoomQAError, match="earlier release"):
        index.passages(["Tern"], limit=5, within="pumps.md")
    index.update(Document("other", "A tern flew."))
    (found,) = index.passages(["Tern"], limit=5, within="pumps.md")
    assert {passage.document_id for passage in found} == {"pumps.md"}
