"""The files of a nats-server that has been stopped or frozen: the messages in them, and cutting off their end."""

import json
import os
import shutil
import struct
from contextlib import suppress

from chaos.history import Message

# A record's length, sequence, time and subject's length. Then come the subject, any headers, the data and a checksum.
START = struct.Struct("<IQqH")
HEADERS_LENGTH = struct.Struct("<I")
CHECKSUM_BYTES = 8
HAS_HEADERS = 1 << 31
# In a sequence, one bit marks a message that was overwritten, and the next a note that one was deleted.
IS_NO_MESSAGE = 3 << 62


def streams_in(store):
    return store / "jetstream" / "$G" / "streams"


def messages(store, stream):
    return [message for _, _, message in _records(store, stream)]


def cut(store, stream, sequence):
    """In the middle of that message's record. All that is after it goes too."""
    records = _records(store, stream)
    last, offset = next((block, offset) for block, offset, message in records if message.sequence == sequence)
    os.truncate(last, offset + START.size)
    for block in _blocks(store, stream):
        if int(block.stem) > int(last.stem):
            block.unlink()


def copy(source, store, stream):
    """Gives one node the very blocks that another has."""
    folder = streams_in(store) / stream / "msgs"
    shutil.rmtree(folder)
    shutil.copytree(streams_in(source) / stream / "msgs", folder)


def drop_raft_log(store, stream):
    """A cluster's node has one for each stream, and would replay from it what the stream's blocks have lost."""
    for description in list((store / "jetstream" / "$SYS" / "_js_").glob("S-*/meta.inf")):
        if json.loads(description.read_text())["metadata"]["stream"] == stream:
            shutil.rmtree(description.parent)


def files_with(marker, *folders):
    """The server may be running, and files may go while they are searched."""
    found = []
    for folder in folders:
        for parent, _, names in os.walk(folder):
            for name in names:
                with suppress(FileNotFoundError), open(path := f"{parent}/{name}", "rb") as file:  # noqa: PTH123
                    found += [path] * (marker.encode() in file.read())
    return found


def _blocks(store, stream):
    return sorted((streams_in(store) / stream / "msgs").glob("*.blk"), key=lambda block: int(block.stem))


def _records(store, stream):
    for block in _blocks(store, stream):
        content, offset = block.read_bytes(), 0
        while offset + START.size <= len(content):
            length, sequence, _, subject_length = START.unpack_from(content, offset)
            end, subject_start = offset + (length & ~HAS_HEADERS), offset + START.size
            if not offset < end <= len(content):
                break
            data_start = subject_start + subject_length
            if sequence and not sequence & IS_NO_MESSAGE:
                subject = content[subject_start:data_start].decode()
                if length & HAS_HEADERS:
                    data_start += HEADERS_LENGTH.size + HEADERS_LENGTH.unpack_from(content, data_start)[0]
                yield block, offset, Message(sequence, subject, content[data_start : end - CHECKSUM_BYTES])
            offset = end
