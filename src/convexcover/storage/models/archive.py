"""The container: a ZIP file of a manifest, a JSON document and the bytes of its arrays."""

import hashlib
import json
import zipfile
from typing import Any, BinaryIO

from convexcover import __version__

FORMAT, VERSION = "convexcover-model", 2
MANIFEST, DOCUMENT, ARRAYS = "manifest.json", "model.json", "arrays.bin"
#: The most bytes that each member may unpack to.
LIMITS = {MANIFEST: 2**16, DOCUMENT: 2**27, ARRAYS: 2**31}


class Unusable(ValueError):
    """A refusal that names its own cause, where any other fault in loading means damage."""


def pack(file: BinaryIO, document: Any, arrays: bytes) -> None:
    """Write an archive, whose bytes depend on nothing but the content."""
    text = json.dumps(document, allow_nan=False, separators=(",", ":"))
    members = {DOCUMENT: text.encode(), ARRAYS: arrays}
    manifest = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": __version__,
        "sha256": _checksums(members),
    }
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in {MANIFEST: json.dumps(manifest, indent=2).encode(), **members}.items():
            _check_size(name, len(content))
            entry = zipfile.ZipInfo(name)  # dated 1980
            entry.create_system, entry.external_attr = 3, 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def unpack(file: BinaryIO) -> tuple[int, Any, bytes]:
    """Return the format, the document and the bytes of its arrays, if they are as written."""
    refusal = Unusable("it is not a model file. Make one with `convexcover fit` or cc.save.")
    if file.read(2) != b"PK":
        raise refusal
    with zipfile.ZipFile(file) as archive:
        manifest = json.loads(_read(archive, MANIFEST)) if MANIFEST in archive.namelist() else {}
        if manifest.get("format") != FORMAT:
            raise refusal
        if manifest["version"] > VERSION:
            raise Unusable(
                f"it has format {manifest['version']}, and this version of convexcover reads up "
                f"to {VERSION}. Upgrade convexcover."
            )
        members = {name: _read(archive, name) for name in (DOCUMENT, ARRAYS)}
    if manifest["sha256"] != _checksums(members):
        raise ValueError("a checksum does not match")
    return manifest["version"], json.loads(members[DOCUMENT]), members[ARRAYS]


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    _check_size(name, entry.file_size)
    # Only these methods stop unpacking at the size that is asked for.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError(f"{name} is packed by an unknown method")
    with archive.open(entry) as member:
        return member.read(entry.file_size)


def _check_size(name: str, size: int) -> None:
    if size > LIMITS[name]:
        raise Unusable(f"its {name} unpacks to {size:,} bytes, and the limit is {LIMITS[name]:,}.")


def _checksums(members: dict[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in members.items()}
