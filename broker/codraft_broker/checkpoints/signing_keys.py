"""Ed25519 keys as PEM. The private one never leaves its folder."""

import codecs
import re

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from codraft_contracts.canonical import sha256

_PUBLIC_BLOCK = re.compile(rb"-----BEGIN PUBLIC KEY-----.+?-----END PUBLIC KEY-----", re.DOTALL)


def new_private_pem() -> bytes:
    return Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )


def private_key(pem: bytes) -> Ed25519PrivateKey | None:
    try:
        key = serialization.load_pem_private_key(pem, password=None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        return None
    return key if isinstance(key, Ed25519PrivateKey) else None


def public_pem(key: Ed25519PublicKey) -> bytes:
    return key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)


def public_keys(pem: bytes) -> list[Ed25519PublicKey]:
    """Each Ed25519 public key in the text, which may hold those of several brokers."""
    # Windows PowerShell saves a command's output in UTF-16.
    if pem.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        pem = pem.decode("utf-16", "replace").encode()
    try:
        keys = [serialization.load_pem_public_key(block) for block in _PUBLIC_BLOCK.findall(pem)]
    except (ValueError, UnsupportedAlgorithm):
        return []
    return [key for key in keys if isinstance(key, Ed25519PublicKey)]


def fingerprint(key: Ed25519PublicKey) -> str:
    return sha256(key.public_bytes_raw())[:16]
