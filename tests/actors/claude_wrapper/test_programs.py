from talkak.actors.agents.manifest import vendor
from talkak.proto.messages.actor import Check


def test_doctor_knows_the_pinned_agents_as_tested_and_tells_of_a_newer_one(instance):
    def details():
        return {found.subject: found.detail for found in instance.call(Check(), to="claude_wrapper").findings}

    instance.up("claude_wrapper")
    assert all(
        vendor(name).tested in text and "newer" not in text
        for name, text in details().items()
        if name in ("claude", "codex")
    )
    (program := instance.bin / "codex").unlink()
    program.write_text("#!/bin/sh\necho codex-cli 0.1000.0")
    program.chmod(0o755)
    assert "It is newer than" in details()["codex"]
