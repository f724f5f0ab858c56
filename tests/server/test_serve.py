"""What stands in the way of `codraft serve` is one clear line."""

import socket
import stat

from support.processes import codraft

QUIET = ("--no-browser", "--providers", "offline", "--mcp-port", 0)


async def one_line(*arguments):
    finished = await codraft(*arguments, check=False)
    assert (finished.status, finished.out, finished.err.count("\n")) == (1, "", 1), finished.err
    return finished.err


async def test_a_busy_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        port = busy.getsockname()[1]
        assert f"Port {port} is in use" in await one_line("serve", "--data", tmp_path, "--port", port, *QUIET)


async def test_a_data_folder_in_use_is_left_as_it_is(shared):
    assert "Another Codraft is using" in await one_line("serve", "--data", shared.data, "--port", 0, *QUIET)
    assert stat.S_IMODE((shared.data / "runtime.json").stat().st_mode) == 0o600


async def test_a_data_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert "Cannot write to" in await one_line("serve", "--data", tmp_path / "file/data", "--port", 0, *QUIET)


async def test_a_broken_form(tmp_path):
    (tmp_path / "broken.json").write_text('{"properties": {"a": {"$ref": "#/nowhere"}}}')
    assert "broken.json" in await one_line("serve", "--data", tmp_path / "data", "--forms", tmp_path, *QUIET)


async def test_reading_a_folder_with_no_data_does_not_make_one(tmp_path):
    assert "no Codraft data" in await one_line("records", "task-create", "--data", tmp_path / "typo")
    assert not (tmp_path / "typo").exists()
