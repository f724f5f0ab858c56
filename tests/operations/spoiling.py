"""Damage to the files of a stopped nats-server."""

import os
import shutil


def stream_folder(data, stream):
    (folder,) = (data / "nats/jetstream").glob(f"*/streams/{stream}")
    return folder


def block_of(data, stream):
    (block,) = (stream_folder(data, stream) / "msgs").glob("*.blk")
    return block


def flip_a_bit(data, stream, marker):
    """In the last place where the marker stands."""
    block = block_of(data, stream)
    content = bytearray(block.read_bytes())
    content[content.rindex(marker)] ^= 1
    block.write_bytes(content)


def cut_in_half(data, stream):
    block = block_of(data, stream)
    os.truncate(block, block.stat().st_size // 2)


def lose_stream(data, stream):
    shutil.rmtree(stream_folder(data, stream))
