"""What only OpenSearch has: shards, a network and partial failures."""

import base64
import logging
import socket
import ssl
import time
from contextlib import suppress
from itertools import product

import pytest
import trustme
from opensearchpy import OpenSearch, OpenSearchException

from support import EXAMPLES, ROOT, STORY, proxy, write_lines
from zoomqa import Document, Index, ZoomQAError, load_dataset
from zoomqa.causal.corpus import PROSE, read_marked
from zoomqa.index.opensearch import connection, requests
from zoomqa.index.opensearch.builds import Builds, loading_alias

PAUSES = (0.05, 0.2)
JAPANESE = (
    "大雨が降ったため、試合は中止された。台風により試合会場が壊れた。"
    "寒いので窓を閉めた。選手が倒れたので、大会の試合は延期された。"
)
V1_INDEX = ROOT / "tests" / "formats" / "v1" / "index"
V1_TERMS = {"type": "text", "analyzer": "whitespace", "similarity": "tfidf"}
V1_WEIGHT = "return query.boost * (Math.log((field.docCount + 1.0) / (term.docFreq + 1.0)) + 1.0);"
V1_SCORE = "return weight * Math.sqrt(doc.freq) / Math.sqrt(doc.length);"
V1_SCRIPTS = {"weight_script": {"source": V1_WEIGHT}, "script": {"source": V1_SCORE}}
V1_DEFINITION = {
    "settings": {"similarity": {"tfidf": {"type": "scripted", **V1_SCRIPTS}}},
    "mappings": {
        "_meta": {"zoomqa_format_version": 1},
        "dynamic": False,
        "properties": {
            "kind": {"type": "keyword"},
            "key": {"type": "long", "index": False},
            "passage_terms": V1_TERMS,
            "relation_terms": V1_TERMS,
        },
    },
}


@pytest.fixture(autouse=True)
def short_pauses(monkeypatch):
    for module in (connection, requests):
        monkeypatch.setattr(module, "PAUSES", PAUSES)


@pytest.fixture
def filled(opensearch_location):
    Index(opensearch_location).update(Document("d", "The boat sank because it hit a rock."))
    return opensearch_location


def search(location):
    return [c.cause for c in Index(location).causes(["boat", "sank"], theta=0, limit=5)[1]]


def test_the_back_ends_agree_with_several_shards_and_after_reindexing(
    opensearch, opensearch_location, tmp_path
):
    prose = [Document(f"prose-{n}", marked.text) for n, marked in enumerate(read_marked(PROSE))]
    # Lucene rounds the lengths of long fields.
    long = [
        {"cause": n, "effect": "bridge " * (n % 3 + 1) + "stone " * n} for n in range(20, 300, 7)
    ]
    pairs = write_lines(tmp_path / "long.jsonl", long)
    questions = [example.question for example in load_dataset(EXAMPLES / "train.csv")]
    questions += ["なぜ試合は中止されたのですか", *(document.text for document in prose[:60])]
    rounds = [
        [STORY, Document("ja", JAPANESE), *prose],
        [Document("ja", JAPANESE[18:]), *(Document(d.id, "The road closed.") for d in prose[::3])],
    ]
    indexes = [Index(tmp_path / "index"), Index(opensearch_location, shards=3)]
    for documents in rounds:
        for index in indexes:
            index.update(*documents, relations=[pairs])
        ours, theirs = (index.causes(questions, limit=8) for index in indexes)
        assert len(ours[33]) >= 2
        for one, other in zip(ours, theirs, strict=True):
            assert [c.cause for c in one] == [c.cause for c in other]
            assert [c.score for c in one] == pytest.approx([c.score for c in other], abs=1e-5)
        assert indexes[0].passages(questions, limit=5) == indexes[1].passages(questions, limit=5)
        indexes[1] = Index(opensearch_location)
    builds = OpenSearch(opensearch).indices.get_settings(
        index=opensearch_location.rpartition("/")[2] + "*"
    )
    assert [build["settings"]["index"]["number_of_shards"] for build in builds.values()] == ["3"]


def test_someone_elses_index_is_left_alone(opensearch, opensearch_location):
    OpenSearch(opensearch).indices.create(index=opensearch_location.rpartition("/")[2])
    with pytest.raises(ZoomQAError, match="not written by ZoomQA"):
        Index(opensearch_location).update(Document("d", "Text."))


def test_a_server_that_is_down_gets_one_line(refusal):
    with socket.socket() as closed:  # Our own port, bound but not listening.
        closed.bind(("127.0.0.1", 0))
        location = f"http://127.0.0.1:{closed.getsockname()[1]}/docs"
        assert "can't be reached" in refusal("ask", "Why?", "--index", location)
        assert "can't be reached" in refusal("index", STORY, "--to", location)


def test_credentials_come_from_the_environment_and_reach_no_log(filled, monkeypatch, caplog):
    def guard(request, forward):
        right = (
            request.headers["Authorization"] == "Basic " + base64.b64encode(b"al:s3cret").decode()
        )
        return forward() if right else (401, {"error": "Unauthorized"})

    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("ZOOMQA_OPENSEARCH_USER", "al")
    with proxy(filled, guard) as location:
        monkeypatch.setenv("ZOOMQA_OPENSEARCH_PASSWORD", "s3cret")
        assert search(location) == ["it hit a rock"]
        monkeypatch.setenv("ZOOMQA_OPENSEARCH_PASSWORD", "s3cret-old")
        with pytest.raises(ZoomQAError, match="refused the credentials") as refused:
            search(location)
        with pytest.raises(ZoomQAError, match="not the URL") as in_url:
            search(location.replace("//", "//al:s3cret@"))
    assert "s3cret" not in f"{caplog.text} {refused.value} {in_url.value}"


def test_tls_is_checked(filled, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with proxy(filled, lambda request, forward: forward(), context) as location:
        with pytest.raises(ZoomQAError, match="TLS failed"):
            search(location)
        monkeypatch.setenv("ZOOMQA_OPENSEARCH_CA_CERTS", str(tmp_path / "ca.pem"))
        assert search(location) == ["it hit a rock"]


def test_a_passing_failure_is_retried_and_duplicates_nothing(filled):
    failed = set()

    def flaky(request, forward):
        response = forward()
        if request.path.startswith(("/_bulk", "/_msearch")) and request.path not in failed:
            failed.add(request.path)
            return 503, {}
        return response

    with proxy(filled, flaky) as location:
        Index(location).update(Document("e", "The old grey ship sank because it leaked."))
        assert search(location) == ["it hit a rock", "it leaked"]
    assert len(failed) == 2


def test_a_slow_server_times_out(filled, monkeypatch):
    monkeypatch.setenv("ZOOMQA_OPENSEARCH_TIMEOUT", "0.1")
    with (
        proxy(filled, lambda *_: time.sleep(0.5) or (200, {})) as location,
        pytest.raises(ZoomQAError, match="in time"),
    ):
        search(location)


@pytest.mark.parametrize(
    "fault",
    [
        {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "queue full"}},
        {"_shards": {"total": 3, "successful": 2, "failed": 1}},
        {"timed_out": True},
    ],
)
def test_a_partly_failed_multi_search_is_an_error(filled, fault):
    def spoil(request, forward):
        status, body = forward()
        if "_msearch" in request.path:
            body["responses"][0] |= fault
        return status, body

    with proxy(filled, spoil) as location, pytest.raises(ZoomQAError, match="a search failed"):
        search(location)


def test_a_partly_failed_bulk_is_an_error_and_changes_nothing(filled, opensearch):
    def spoil(request, forward):
        status, body = forward()
        if request.path.startswith("/_bulk"):
            error = {"type": "mapper_parsing_exception", "reason": "bad"}
            body["items"][1]["create"] |= {"status": 400, "error": error}
        return status, body

    with proxy(filled, spoil) as location, pytest.raises(ZoomQAError, match="rejected a record"):
        Index(location).update(Document("d", "The boat sank because it leaked."))
    assert search(filled) == ["it hit a rock"]
    assert len(OpenSearch(opensearch).indices.get_alias(index=filled.rpartition("/")[2] + "*")) == 1


@pytest.mark.parametrize(
    ("lost", "shards"), [("_search", 2), ("_aliases", 2), ("if_seq_no", None), ("_bulk", None)]
)
def test_a_lost_answer_during_an_update_loses_no_record(
    opensearch_location, tmp_path, monkeypatch, lost, shards
):
    monkeypatch.setattr(requests, "_RECORDS_PER_REQUEST", 20)
    pairs = [{"cause": n, "effect": "tree"} for n in range(50)]
    Index(opensearch_location).update(relations=[write_lines(tmp_path / "p.jsonl", pairs)])
    calls = []

    def lose_every_other(request, forward):
        response = forward()
        if lost in request.path:
            calls.append(request.path)
            if len(calls) % 2:
                return 504, {}
        return response

    with proxy(opensearch_location, lose_every_other) as location:
        Index(location, shards=shards).update(Document("d", "The boat sank because it hit a rock."))
    assert len(calls) >= 2
    assert len(set(Index(opensearch_location).relations())) == 51


@pytest.mark.parametrize(
    ("change", "moment"),
    [
        *product(["first build", "rebuild"], ["/_bulk", "/_refresh", "/_aliases"]),
        *product(["amendment", "amendment during a rebuild"], ["if_seq_no", "/_bulk", "/_refresh"]),
    ],
)
def test_of_two_writers_one_is_refused_and_the_index_answers(
    opensearch, opensearch_location, change, moment
):
    location, rival = opensearch_location, []
    ours = {"shards": 2} if change == "rebuild" else {}
    theirs = Index(location, shards=2 if "during" in change else None)
    if change != "first build":
        Index(location).update(Document("old", "A ship came."))

    def overtake(request, forward):
        if moment in request.path and not rival:
            rival.append(theirs.update(Document("b", "It sank because it leaked.")))
        return forward()

    with proxy(location, overtake) as front, pytest.raises(ZoomQAError, match="another run"):
        Index(front, **ours).update(Document("a", "It sank because it hit a rock."))
    assert search(location) == ["it leaked"]
    assert len(OpenSearch(opensearch).indices.get(index=location.rpartition("/")[2] + "*")) == 1


def test_a_published_build_is_never_discarded(opensearch, filled):
    builds = Builds(OpenSearch(opensearch), filled.rpartition("/")[2], filled)
    builds.discard(builds.live())  # As by a writer who listed it a moment before it went live.
    assert search(filled) == ["it hit a rock"]


def test_two_first_builds_can_not_both_go_live(opensearch, opensearch_location):
    client, name = OpenSearch(opensearch), opensearch_location.rpartition("/")[2]
    builds, other = Builds(client, name, opensearch_location), f"{name}--zoomqa-other"
    Index(opensearch_location).update(Document("d", "The boat sank because it hit a rock."))
    client.indices.create(index=other, body={"aliases": {loading_alias(other): {}}})
    with pytest.raises(OpenSearchException):
        builds.publish(other, old=None)
    assert list(client.indices.get_alias(name=name)) == [builds.live()] != [other]


@pytest.mark.parametrize("in_its_place", [False, True])
def test_a_busy_server_is_given_time(filled, in_its_place):
    times = []

    def busy_twice(request, forward):
        if "_msearch" not in request.path:
            return forward()
        times.append(time.monotonic())
        if len(times) > 2:
            return forward()
        return (200, {"responses": [{"status": 429, "error": {}}]}) if in_its_place else (429, {})

    with proxy(filled, busy_twice) as location:
        assert search(location) == ["it hit a rock"]
    assert times[1] - times[0] >= PAUSES[0]
    assert times[2] - times[1] >= PAUSES[1]


@pytest.mark.parametrize("answered", [False, True], ids=["before it", "after it"])
def test_a_writer_that_dies_at_any_request_leaves_the_old_index_or_the_new(
    opensearch, filled, answered
):
    old, new = (
        Document("d", f"The boat sank because {c}.") for c in ("it hit a rock", "it leaked")
    )
    writes, outcomes = [], set()

    def dying(request, forward):
        is_write = any(word in request.path for word in ("_bulk", "_refresh", "if_seq_no"))
        if is_write:
            writes.append(request.path)
        if answered and is_write and len(writes) == last:
            forward()
        return (400, {}) if len(writes) >= last else forward()

    for last in range(1, 11):  # noqa: B007 (`dying` reads it)
        writes.clear()
        with proxy(filled, dying) as front, suppress(ZoomQAError):
            Index(front).update(new)
        OpenSearch(opensearch).indices.refresh(index=filled.rpartition("/")[2])
        outcomes.add(tuple(search(filled)))
        Index(filled).update(old)
        assert search(filled) == ["it hit a rock"]
    assert outcomes == {("it hit a rock",), ("it leaked",)}
    Index(filled).remove("d")
    assert OpenSearch(opensearch).count(index=filled.rpartition("/")[2])["count"] == 1  # The head.


def test_a_search_during_a_commit_misses_nothing(filled):
    changes = []

    def commit_meanwhile(request, forward):
        if "_msearch" in request.path and not changes:
            changes.append(Index(filled).update(Document("d", "The boat sank because it leaked.")))
        return forward()

    with proxy(filled, commit_meanwhile) as front:
        assert search(front) == ["it leaked"]


def test_the_number_of_shards_can_be_changed(opensearch, filled):
    Index(filled, shards=2).update(Document("e", "The old grey ship sank because it leaked."))
    assert search(filled) == ["it hit a rock", "it leaked"]
    name = filled.rpartition("/")[2]
    assert OpenSearch(opensearch).count(index=name)["_shards"]["total"] == 2


def test_an_index_of_version_1_answers_and_is_upgraded_whole(opensearch, opensearch_location):
    client, name = OpenSearch(opensearch), opensearch_location.rpartition("/")[2]
    embedded = Index(V1_INDEX)
    client.indices.create(index=f"{name}--zoomqa-1", body=V1_DEFINITION | {"aliases": {name: {}}})
    for kind in ("passage", "relation", "source"):
        for record in embedded._store.records(kind):
            fields = {"kind": kind, "source": record.source, "key": record.key, "body": record.body}
            fields[f"{kind}_terms"] = record.terms
            client.index(index=name, id=str(record.key), body=fields, refresh=True)

    def contents(index):
        causes = index.causes(["Why did the pump stop?"], theta=0, limit=5)
        return causes, index.passages(["pump"], limit=5), list(index.relations()), index.entries()

    index = Index(opensearch_location)
    assert contents(index) == contents(embedded)
    index.update(Document("other", "Snow fell."))
    index.remove("other")
    assert index._store.version() == 3
    assert contents(index) == contents(embedded)


def test_a_server_that_is_too_old_is_refused_before_anything_is_written(opensearch_location):
    def old(request, forward):
        return (200, {"version": {"number": "2.11.1"}}) if request.path == "/" else forward()

    with proxy(opensearch_location, old) as front, pytest.raises(ZoomQAError, match=r"2\.12 or"):
        Index(front).update(Document("a", "A boat."))
    with pytest.raises(ZoomQAError, match="no such index"):
        Index(opensearch_location).check()


def test_the_operators_replicas_are_kept(opensearch, opensearch_location):
    indices, name = OpenSearch(opensearch).indices, opensearch_location.rpartition("/")[2]

    def replicas():
        (build,) = indices.get_settings(index=name).values()
        return build["settings"]["index"]["number_of_replicas"]

    template = {"index_patterns": [f"{name}*"], "template": {"settings": {"number_of_replicas": 2}}}
    indices.put_index_template(name=name, body=template)
    Index(opensearch_location).update(Document("a", "A boat."))
    assert replicas() == "2"
    indices.put_settings(index=name, body={"number_of_replicas": 3})
    Index(opensearch_location, shards=2).update(Document("b", "A car."))
    assert replicas() == "3"


def test_a_writer_reads_from_primaries_and_a_search_need_not(opensearch_location):
    on_primaries = []

    def note(request, forward):
        if request.command != "PUT" and any(
            w in request.path for w in ("search", "_count", "_doc")
        ):
            on_primaries.append(b"_primary" in request.path.encode() + (request.body or b""))
        return forward()

    with proxy(opensearch_location, note) as front:
        index = Index(front)
        for text in ("A boat.", "A car."):
            index.update(Document("a", text))
        assert set(on_primaries) == {True}
        on_primaries.clear()
        assert index.passages(["car"], limit=1)[0]
        assert set(on_primaries) == {False}
