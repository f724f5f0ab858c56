import os
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from codraft.data_folder import DataFolder, FolderInUse
from codraft.problem import Problem

NOBODY = 65534


@contextmanager
def not_as_root():
    """File modes do not hold root back."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_a_new_folder_and_its_secrets_are_for_the_owner_alone(tmp_path):
    folder = DataFolder(tmp_path / "new" / "data")
    with folder.claim():
        folder.secrets()
    assert mode(folder.path) == 0o700
    assert mode(folder.path / "secrets.json") == 0o600


def test_a_claimed_folder_is_refused_until_its_outermost_claim_ends(tmp_path):
    first, second = DataFolder(tmp_path), DataFolder(tmp_path)
    with first.claim():
        with first.claim():
            pass
        with pytest.raises(FolderInUse, match="Another Codraft is using"), second.claim():
            pass
    with second.claim():
        pass


@pytest.mark.parametrize("below", ["", "new"], ids=["the folder", "its parent"])
def test_an_unwritable_folder_gets_one_clear_line(tmp_path, below):
    tmp_path.chmod(0o500)
    path = tmp_path / below
    with pytest.raises(Problem) as refusal, not_as_root(), DataFolder(path).claim():
        pass
    assert str(refusal.value) == f"Cannot write to {path} (Permission denied). Choose another folder with --data."


def test_a_file_in_the_folders_place_is_named_and_kept(tmp_path):
    file = tmp_path / "data"
    file.write_text("mine")
    with pytest.raises(Problem, match="it is not a folder"), DataFolder(file).claim():
        pass
    assert file.read_text() == "mine"


def test_first_users_who_race_all_get_the_same_secrets(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        seen = list(pool.map(lambda _: DataFolder(tmp_path).secrets(), range(8)))
    assert seen == [seen[0]] * 8
    assert len({*seen[0].nats_passwords.values(), seen[0].token_secret}) == len(seen[0].nats_passwords) + 1
    assert seen[0].token_secret not in repr(seen[0])


def test_damaged_secrets_are_reported_and_not_replaced(tmp_path):
    (tmp_path / "secrets.json").write_text("{")
    with pytest.raises(Problem, match=r"secrets\.json is damaged"):
        DataFolder(tmp_path).secrets()
    assert (tmp_path / "secrets.json").read_text() == "{"


def test_a_private_write_replaces_a_readable_file_and_leaves_nothing_else(tmp_path):
    file = tmp_path / "runtime.json"
    file.write_text("old")
    file.chmod(0o644)
    DataFolder(tmp_path).write_private("runtime.json", b"new")
    assert (file.read_text(), mode(file), list(tmp_path.iterdir())) == ("new", 0o600, [file])
