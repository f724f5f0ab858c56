"""Every command that names a user can name that user's site."""

import asyncio

from typer.main import get_command

from codraft.main import cli
from codraft.options import NOT_UTF_8
from support.processes import codraft


def options_by_command(command, words=()):
    yield words, {name for parameter in command.params for name in parameter.opts}
    for word, inner in getattr(command, "commands", {}).items():
        yield from options_by_command(inner, (*words, word))


async def test_a_command_with_user_takes_site_and_refuses_an_empty_one(tmp_path):
    with_user = {words: options for words, options in options_by_command(get_command(cli)) if "--user" in options}
    assert [words for words, options in with_user.items() if "--site" not in options] == []

    # A filter of the audit errs towards showing, so there an empty site is every site.
    commands = [(*words, "--user", "zoe") for words, options in with_user.items() if "--form" not in options]
    commands += [("agents", "add", "desk", "--for", "zoe"), ("records", "note"), ("forms", "brief", "task-create")]
    runs = (codraft(*command, "--site", "", "--data", tmp_path, check=False) for command in commands)
    for command, done in zip(commands, await asyncio.gather(*runs), strict=True):
        assert (done.status > 0, "is empty" in done.err) == (True, True), command


async def test_a_name_in_another_encoding_than_utf_8_is_refused_in_one_line(tmp_path):
    name = "José".encode("latin-1").decode(errors="surrogateescape")
    commands = [
        ("token", "--user", name),
        ("sign-out", "--user", name),
        ("erase", "--user", "zoe", "--site", name),
        ("audit", "person", tmp_path / "export", "--user", name),
        ("agents", "add", "desk", "--for", name),
    ]
    for command in commands:
        done = await codraft(*command, "--data", tmp_path, check=False)
        assert (done.status, done.err) == (1, f"codraft: {NOT_UTF_8}\n"), command
