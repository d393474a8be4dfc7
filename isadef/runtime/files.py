"""Reading files as people save them, and writing files whole or not at all."""

from __future__ import annotations

import codecs
import os
from typing import TypeAlias

from isadef.runtime.diagnostics import Diagnostic, FileError, Location

PathLike: TypeAlias = "str | os.PathLike[str]"


def file_error(path: PathLike, message: str) -> FileError:
    return FileError(Diagnostic("error", "", message, Location(os.fspath(path))))


def read_bytes(path: PathLike) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except (OSError, ValueError) as error:
        raise file_error(path, f"cannot read it: {_cause(error)}") from None


def text_encoding(data: bytes) -> str:
    """The codec that reads a text file, and writes it back as it was."""
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data.isascii():
        return "utf-8"
    try:
        data.decode()
    except UnicodeDecodeError:
        return "latin-1"
    return "utf-8-sig" if data.startswith(codecs.BOM_UTF8) else "utf-8"


def decode_text(data: bytes) -> str:
    """The text of a file, with `\\n` line ends."""
    return normalize_text(data.decode(text_encoding(data), "replace"))


def normalize_text(text: str) -> str:
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: PathLike) -> str:
    return decode_text(read_bytes(path))


def write_bytes(path: PathLike, data: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one."""
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device stays one
            with open(path, "wb") as file:
                file.write(data)
        else:
            _replace(os.path.realpath(path), data)
    except BrokenPipeError:
        raise
    except (OSError, ValueError) as error:
        raise file_error(path, f"cannot write it: {_cause(error)}") from None


def _replace(path: str, data: bytes) -> None:
    draft = f"{path}.{os.getpid()}.tmp"
    try:
        with open(draft, "wb") as file:
            file.write(data)
        if os.path.exists(path):
            os.chmod(draft, os.stat(path).st_mode)
        os.replace(draft, path)
    finally:
        if os.path.exists(draft):
            os.unlink(draft)


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
