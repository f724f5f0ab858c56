"""The audit lists each file's release, and `verify` works out for itself what that release held."""

from types import SimpleNamespace

import pytest

from audit.logs import Forgery, Memory
from codraft_broker.audit.export import ExportSource
from codraft_broker.audit.verify import verify
from codraft_contracts.canonical import canonical, sha256
from support.api import new_id

RECEIPT = b"Corner Shop\nStruck words\nTotal 12.50\n"
LONG = "".join(f"This is line {number} of the minutes.\n" for number in range(1_200)).encode()


@pytest.fixture(scope="module")
async def filed(shared, tmp_path_factory):
    """A receipt with a struck line, a long file of which one section is read, and a file that is never sent."""
    session = await shared.api(user := new_id("user")).launch(agent := await shared.pair())
    await agent.launch()
    receipt = (await session.attach("receipt.txt", RECEIPT))["fileId"]
    await session.say("", files=[receipt], struckLines={receipt: [2]}, mayCarry=["summary"])
    await agent.turn()
    await agent.propose(
        [
            {"op": "set", "path": ["title"], "value": "Corner Shop", "source": {"quote": "corner shop"}},
            {"op": "set", "path": ["project"], "value": "Unquoted"},
        ]
    )
    await agent.ack()
    await session.attach("unsent.txt", b"Unsent words\n")
    await session.say("More", files=[(await session.attach("minutes.txt", LONG))["fileId"]])
    last_section = (await agent.turn())["sections"][-1]
    await agent.context(agent.message_id, section=last_section)
    await session.end()
    await shared.cli("audit", "export", export := tmp_path_factory.mktemp("files") / "log.jsonl", "--user", user)
    messages = [stored async for batch in ExportSource(export).read() for stored in batch]
    return SimpleNamespace(user=user, id=session.id, agent=agent.name, messages=messages)


async def test_disclosures_list_each_release_with_its_name_hash_and_recipient(shared, filed):
    rows = (await shared.cli("audit", "disclosures", "--user", filed.user, "--json")).rows
    rows = [row for row in rows if row["kind"] == "file"]
    assert [(row["file_name"], row["file_hash"], row["model"]) for row in rows] == [
        ("receipt.txt", sha256(RECEIPT), filed.agent),
        *[("minutes.txt", sha256(LONG), filed.agent)] * 2,
    ]
    assert [row["what"].split()[:2] for row in rows[:2]] == [["The", "text"], ["The", "name"]]
    assert rows[2]["what"].startswith("Characters ")

    table = (await shared.cli("audit", "disclosures", "--user", filed.user, "--field", "summary")).out
    assert f"“receipt.txt” (SHA-256 {sha256(RECEIPT)}) may carry summary" in table
    assert "Files were released (3), and not searched." in table


async def test_a_replay_shows_the_released_text_only_with_the_values(shared, filed):
    plain, with_values = [(await shared.cli("audit", "show", filed.id, *more)).out for more in ([], ["--values"])]
    assert "title: quoted, on page 1 of receipt.txt; project: suggested" in plain
    assert "Attached the file “unsent.txt”" in plain
    assert ("Total 12.50" in plain, "Total 12.50" in with_values) == (False, True)
    assert ("line 1199 of" in with_values, "line 1 of" in with_values) == (True, False)
    assert not any(words in with_values for words in ("Struck words", "Unsent words"))


async def test_a_replay_names_the_released_files_among_what_each_recipient_was_given(shared, filed):
    given = (await shared.cli("audit", "show", filed.id, "--json")).rows[0]["files"]
    assert given == {f"paired/{filed.agent}": ["receipt.txt", "minutes.txt"]}
    lines = [" ".join(line.split()) for line in (await shared.cli("audit", "show", filed.id)).out.splitlines()]
    assert f"paired/{filed.agent} files released receipt.txt, minutes.txt" in lines


async def test_the_true_log_is_verified(filed):
    report = await verify(Memory(Forgery(filed.messages).sealed()))
    assert (report.fault, report.unchecked) == (None, 0)


def release(forgery, nth=0):
    return forgery.find("Released", nth, kind="file")[0]


def operation(forgery, nth):
    return forgery.find("PatchProposed")[0]["operations"][nth]


@pytest.mark.parametrize(
    ("forge", "cause"),
    [
        (lambda log: release(log).update(hash=sha256(canonical(RECEIPT.decode().strip()))), "not what the person sent"),
        (lambda log: release(log, 2)["detail"].update(span=[0, 10]), "not what the person sent"),
        (lambda log: release(log)["detail"].update(name="other.txt"), "another's name"),
        (lambda log: release(log)["detail"].update(fileId=log.find("FileAttached", 1)[0]["fileId"]), "did not send"),
        (lambda log: release(log).update(mayCarry=[]), "may carry 'summary'"),
        (lambda log: log.find("FileAttached")[1].update(actor={"kind": "agent", "name": "x"}), "a file that does not"),
        (lambda log: log.find("MessageSent")[0]["files"][0].update(fileId="file-x"), "was not attached"),
        (lambda log: log.find("MessageSent")[0]["files"][0].update(struckLines=[99]), "strikes out a line"),
        (lambda log: operation(log, 0)["source"].update(quote="Struck words"), "cites a file"),
        (lambda log: operation(log, 0)["source"].update(page=2), "cites a file"),
        (lambda log: operation(log, 1).update(suggest=False), "no quote after a file"),
    ],
)
async def test_a_forged_use_of_a_file_is_named_though_every_chain_holds(filed, forge, cause):
    forge(forgery := Forgery(filed.messages))
    assert cause in (await verify(Memory(forgery.sealed()))).fault.error
