import asyncio
import json
import subprocess
import sys

from mcp import Client, StdioServerParameters

from talkak.proto.messages.graph import GraphRejected
from talkak.ui.mcp import relay
from tests.support.graph import McpSession, Work, settle
from tests.support.waiting import eventually


def hosts(talkak):
    return talkak.processes(argument="talkak.ui.mcp.host")


def test_the_tools_see_only_the_panes_project(talkak):
    ours, theirs = talkak.project(git=True), talkak.project(git=True)
    mine = Work(talkak, ours.folders[0]).prompt("Add the kumquat").write("fruit.py", "kumquat = 1\n")
    Work(talkak, theirs.folders[0]).prompt("Their kumquat").file(node_type="flow", title="Their kumquat flow")
    settle(talkak)
    with McpSession(talkak, theirs.folders[0], talkak.pane(ours, "cat")) as mcp:
        assert [tool["name"] for tool in mcp.request("tools/list")["tools"]] == ["search", "recall", "why", "file_fact"]
        assert {hit["session"] for hit in mcp.call("search", query="kumquat")} == {mine.session}
        assert "project" in mcp.refusal("search", query="kumquat", project=theirs.id)
        assert mcp.call("why", file=f"{ours.folders[0]}/fruit.py", line=1)["prompt"] == "Add the kumquat"
        assert "not in this project" in mcp.refusal("why", file="README.md", line=1)

        claim = {"node_type": "issue", "provenance": "confirmed"}
        filed = mcp.call("file_fact", **claim, title="Too few", evidence={"path": "fruit.py", "source": "user"})
        assert filed["provenance"] == "confirmed"
        assert mcp.call("file_fact", **claim, title="A hunch")["provenance"] == "hypothesis"
        assert "git alone" in mcp.refusal("file_fact", node_type="change", title="Mine")
        assert "title" in mcp.refusal("file_fact", node_type="issue")
        assert len(talkak.call(GraphRejected(project=ours.id)).rejections) == 2
        assert [node["title"] for node in mcp.call("recall", node_type="issue")] == ["A hunch", "Too few"]
        assert "Their" not in json.dumps(mcp.call("recall"))
        assert ("cited by", "Too few") in [
            (e["edge"], e["label"]) for e in mcp.call("recall", around="file:fruit.py")["edges"]
        ]


def test_agents_share_one_host_and_outlive_it_and_bad_lines(talkak):
    project = talkak.project()
    with McpSession(talkak, project.folders[0]) as one, McpSession(talkak, talkak.user) as outside:
        assert "in no project" in outside.refusal("recall")
        (host,) = hosts(talkak)
        assert "supervisor.supervisord" in host.parent().cmdline()
        host.kill()
        eventually(lambda: not hosts(talkak))
        assert one.call("recall") == []
        for line in (
            "{torn",
            "[]",
            '{"id": null, "method": "ping"}',
            '{"id": 1, "method": 7}',
            "9" * 3 * relay.MAX_LINE_BYTES,
        ):
            assert "error" in one.exchange(line)
        assert "There is no tool 'approve'" in one.refusal("approve")


def test_an_agent_that_starts_while_talkak_is_down_has_the_tools_and_leaves_no_process(instance):
    folder = instance.folder()
    with McpSession(instance, folder) as mcp:
        assert len(mcp.request("tools/list")["tools"]) == 4
        assert "talkak up" in mcp.refusal("recall")
        (host,) = hosts(instance)
        assert host.ppid() == mcp.process.pid
        instance.up("graph_writer").run("project", "add", folder)
        assert mcp.call("file_fact", node_type="flow", title="결제 '$(true)'")["title"] == "결제 '$(true)'"
    assert mcp.process.returncode == 0
    eventually(lambda: not hosts(instance))
    assert not list(instance.home.runtime.glob("mcp.sock*"))


def test_a_relay_goes_on_with_a_session_that_an_earlier_version_began(talkak):
    caller = f" {talkak.project().folders[0].encode().hex()}"
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    handshake = json.dumps({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})
    line = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "recall"}})
    command = [sys.executable, "-I", "-S", relay.__file__, talkak.home.socket("mcp"), caller, handshake, line[0]]
    said = subprocess.check_output(command, input=f"{line[1:]}\n", env=talkak.env, text=True)
    assert json.loads(said)["result"]["content"][0]["text"] == "[]"


def test_the_sdks_own_client_can_use_it(talkak):
    project = talkak.project()

    async def use():
        server = StdioServerParameters(command=talkak.command, args=["mcp"], env=talkak.env, cwd=project.folders[0])
        async with Client(server) as client:
            await client.call_tool("file_fact", {"node_type": "identity", "title": "결제 서비스"})
            return await client.call_tool("recall", {})

    assert json.loads(asyncio.run(use()).content[0].text)[0]["title"] == "결제 서비스"
