"""Reading files as people save them, and writing files whole or not at all."""

from __future__ import annotations

import codecs
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import BinaryIO, Literal, TypeAlias

from isadef.support.diagnostics import Diagnostic, FileError, Location

PathLike: TypeAlias = "str | os.PathLike[str]"

_LARGEST_SOURCE = 64 << 20

# The name of each file that the running command has read, by device and inode.
_inputs: ContextVar[dict[tuple[int, int], str] | None] = ContextVar("inputs", default=None)


class InputOverwriteError(FileError):
    """An output is one of the command's inputs, under whatever name."""


def file_error(path: PathLike, message: str) -> FileError:
    return FileError(Diagnostic("error", "", message, Location(os.fspath(path))))


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within it, a file that has been read can be written only with `in_place`."""
    token = _inputs.set({})
    try:
        yield
    finally:
        _inputs.reset(token)


def protect(file: BinaryIO, name: str) -> None:
    """Count an open file among the inputs."""
    inputs = _inputs.get()
    if inputs is not None:
        with suppress(OSError):  # a stream in memory has no descriptor
            status = os.fstat(file.fileno())
            if stat.S_ISREG(status.st_mode):
                inputs.setdefault((status.st_dev, status.st_ino), name)


def refuse_if_input(path: PathLike) -> None:
    """Raise InputOverwriteError if `path` leads to a protected file."""
    if (inputs := _inputs.get()) and os.path.isfile(path):
        status = os.stat(path)
        if name := inputs.get((status.st_dev, status.st_ino)):
            raise InputOverwriteError(
                f"the output {os.fspath(path)} would overwrite the input {name}"
            )


@contextmanager
def reading(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file as an input. A failure to read it is a FileError."""
    try:
        with _open(path, "rb") as file:
            protect(file, os.fspath(path))
            yield file
    except OSError as error:
        raise file_error(path, f"cannot read it: {_cause(error)}") from None


def read_bytes(path: PathLike) -> bytes:
    with reading(path) as file:
        return file.read()


def text_encoding(data: bytes) -> str:
    """The codec that reads a text file, and writes it back as it was.

    A byte order mark stays in the text, as U+FEFF.
    """
    if data.startswith(codecs.BOM_UTF16_LE):
        return "utf-16-le"
    if data.startswith(codecs.BOM_UTF16_BE):
        return "utf-16-be"
    if data.isascii():
        return "utf-8"
    try:
        data.decode()
    except UnicodeDecodeError:
        return "latin-1"
    return "utf-8"


def decode_text(data: bytes) -> str:
    """The text of a file, with `\\n` line ends."""
    return normalize_text(data.decode(text_encoding(data), "replace"))


def normalize_text(text: str) -> str:
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: PathLike) -> str:
    return decode_text(read_bytes(path))


def read_source(path: str) -> list[str]:
    """The lines of a file, or none if it is not there or cannot be a source."""
    if os.path.isfile(path) and os.path.getsize(path) <= _LARGEST_SOURCE:
        with suppress(FileError):
            return read_text(path).split("\n")
    return []


@contextmanager
def writing(path: PathLike, *, in_place: bool = False) -> Iterator[BinaryIO]:
    """Open a draft that becomes the file once it is whole, so that a failure leaves the old one.

    `in_place` says that it is the command's job to change this input.
    """
    if not in_place:
        refuse_if_input(path)
    try:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device stays one
            with _open(path, "wb") as file:
                yield file
            return
        draft = f"{_resolved(path)}.{os.getpid()}.tmp"
        try:
            with _open(draft, "wb") as file:
                yield file
            _publish(draft, _resolved(path), in_place=in_place)
        finally:
            if os.path.exists(draft):
                os.unlink(draft)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise file_error(path, f"cannot write it: {_cause(error)}") from None


def write_bytes(path: PathLike, data: bytes, *, in_place: bool = False) -> None:
    with writing(path, in_place=in_place) as file:
        file.write(data)


def _open(path: PathLike, mode: Literal["rb", "wb"]) -> BinaryIO:
    try:
        return open(path, mode)
    except ValueError as error:  # a NUL in the name
        raise OSError(str(error)) from None


def _resolved(path: PathLike) -> str:
    try:
        return os.path.realpath(path)
    except ValueError as error:
        raise OSError(str(error)) from None


def _publish(draft: str, path: str, *, in_place: bool) -> None:
    """Put the draft in the file's place, with the file's mode."""
    if os.path.exists(path):
        old, new = os.stat(path), os.stat(draft)
        has_other_owner = (old.st_uid, old.st_gid) != (new.st_uid, new.st_gid)
        if in_place and (old.st_nlink > 1 or has_other_owner):
            import shutil

            # A rename would make another file, which has neither its links nor its owner.
            with open(draft, "rb") as source, open(path, "r+b") as file:
                shutil.copyfileobj(source, file)
                file.truncate()
            return
        os.chmod(draft, old.st_mode)
    os.replace(draft, path)


def _cause(error: Exception) -> str:
    return (getattr(error, "strerror", None) or str(error)).lower()
