"""`zoomqa mcp`, through the SDK's own client."""

import asyncio
import json
import os
import shutil

import pytest
from mcp import Client, StdioServerParameters

from files import write_pdf
from support import EXAMPLES, SMALL_READER
from zoomqa import Index
from zoomqa.index.watching import Watcher
from zoomqa.integrations.mcp import Tools, create_server


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "shared").mkdir()
    shutil.copy(EXAMPLES / "outage.md", folder)
    write_pdf(folder / "race.pdf", [(50, 60, "It was a wet day.")], [(50, 60, "Tom won the race.")])
    (tmp_path / "secret.txt").write_text("The password of the safe is marzipan.")
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    (folder / "up").symlink_to(tmp_path)
    (folder / "broken.pdf").write_text("no")
    return folder


async def called(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.content[0].text if result.is_error else result.structured_content


@pytest.mark.slow
def test_an_agent_gets_cited_answers_over_standard_input(folder, zoomqa, monkeypatch):
    monkeypatch.chdir(folder.parent)
    printed = zoomqa("mcp", folder.name, "--reader", SMALL_READER, "--configuration")[1]
    configuration = json.loads(printed)["mcpServers"]["zoomqa"]
    # As a client starts it: from elsewhere, and outside the virtual environment.
    configuration["env"] = os.environ | configuration["env"] | {"PATH": "", "VIRTUAL_ENV": ""}
    command = StdioServerParameters(**configuration, cwd=folder)

    async def session():
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == {
                "ask",
                "evidence",
                "list_documents",
                "read_around",
            }
            assert all(tool.annotations.read_only_hint for tool in tools)

            answer = await called(client, "ask", question="Who won the race?")
            (cited,) = answer["citations"]
            assert (answer["answer"], cited["location"]) == ("Tom", f"{folder}/race.pdf, page 2")
            place = {name: cited[name] for name in ("document_id", "start", "end")}
            around = await called(client, "read_around", **place)
            assert around["text"] == "It was a wet day.\n\nTom won the race."

            why = await called(client, "ask", question="Why did the shop go offline?")
            assert "cleaning job" in why["causes"][-1]["cause"]
            found = await called(
                client, "evidence", question="Who won on 4 March?", within=cited["document_id"]
            )
            assert {each["document_id"] for each in found["evidence"]} == {cited["document_id"]}
            assert "blank" in await called(client, "ask", question=" ")

    asyncio.run(session())


def test_it_sees_the_named_folders_as_they_now_are_and_nothing_else(folder, tmp_path):
    index = Index(tmp_path / "index")
    model = {"selector": "bm25", "reader": SMALL_READER}
    server = create_server(Tools(index, Watcher(index, [folder]), model))

    async def session():
        async with Client(server) as client:
            listing = await called(client, "list_documents")
            assert listing["ids"] == [f"{folder}/outage.md", f"{folder}/race.pdf"]
            assert [line.split(":")[0] for line in listing["skipped"]] == [
                f"{folder}/{name}" for name in ("broken.pdf", "link.txt", "up")
            ]
            question = "What is the password of the safe?"
            assert "marzipan" not in str(await called(client, "evidence", question=question))
            for path in map(str, (tmp_path / "secret.txt", folder / "link.txt")):
                assert "holds no document" in await called(client, "read_around", document_id=path)
                assert "holds no document" in await called(
                    client, "ask", question=question, within=path
                )

            (folder / "race.pdf").unlink()
            (folder / "outage.md").write_text("The shop is open again.")
            assert (await called(client, "list_documents"))["total"] == 1
            found = await called(client, "evidence", question="Is the shop open?")
            assert [each["text"] for each in found["evidence"]] == ["The shop is open again."]

    asyncio.run(session())


def test_it_needs_to_be_told_what_it_may_see(refusal, tmp_path):
    assert "either folders or an --index" in refusal("mcp")
    assert "either folders or an --index" in refusal("mcp", tmp_path, "--index", tmp_path)
    assert "No such file" in refusal("mcp", tmp_path / "missing")
    assert "index" in refusal("mcp", "--index", tmp_path)
