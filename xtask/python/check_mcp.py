"""Talks to `voicemd mcp` with the official SDK, in the demo's sample: OURS REFERENCE."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

OURS, REFERENCE = sys.argv[1:]


def reference(*args: str) -> str:
    done = subprocess.run([REFERENCE, *args], capture_output=True, text=True, check=False)
    return done.stdout.removesuffix("\n")


async def check(session: ClientSession) -> None:
    async def call(name: str, is_error: bool = False, **arguments: object) -> str:
        result: Any = await session.call_tool(name, arguments)
        text: str = result.content[0].text
        assert bool(result.is_error) == is_error, text
        assert is_error or result.structured_content == {"result": text}
        return text

    await session.initialize()
    tools = (await session.list_tools()).tools
    assert len(tools) == 5 and all(it.annotations.read_only_hint for it in tools)
    assert [str(it.uri) for it in (await session.list_resources()).resources] == ["voice://active"]
    active = json.loads((await session.read_resource("voice://active")).contents[0].text)
    assert (active["contract"]["name"], active["sources"]) == ("Sample company", ["VOICE.md"])

    assert await call("compile_voice_contract") == reference("compile")
    ours = await call("compile_voice_contract", profile="spoken", compact=True, ascii_only=True)
    assert ours == reference("compile", "--profile=spoken", "--compact", "--format=ascii")
    ours = await call("lint_voice_output", text="Né, we guarantee it.", tone=None)
    assert ours == reference("lint", "--json", "--text=Né, we guarantee it.")
    assert "no profile `sung`" in await call("compile_voice_contract", True, profile="sung")
    assert "no argument `profil`" in await call("compile_voice_contract", True, profil="spoken")
    assert "outside the project" in await call("log_voice_contract", True, folder="../..")

    # An agent edits the contract, and checks its own edit.
    contract = Path("VOICE.md")
    original = contract.read_text()
    contract.write_text(original.replace("max_words: 150", "max_words: 900"))
    assert "loosened  response.max_words" in await call("diff_voice_contracts")
    report = json.loads(await call("diff_voice_contracts", folder="apps/sales", json=True))
    assert {it["contract"] for it in report["contexts"]} == {"apps/sales"}
    assert "900" in await call("explain_voice_value", key="response.max_words", folder="apps/sales")
    assert "on the phone" in await call("log_voice_contract", profile="spoken")

    contract.write_text(original.replace("max_words: 150", "max_words: many"))
    assert "VOICE.md:8" in await call("compile_voice_contract", True)
    contract.write_text(original)
    assert await call("compile_voice_contract") == reference("compile")


async def main() -> None:
    server = StdioServerParameters(command=OURS, args=["mcp"], env=dict(os.environ))
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await check(session)


if __name__ == "__main__":
    asyncio.run(main())
