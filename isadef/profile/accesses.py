"""What accesses cost: cache lines and bank conflicts, from each lane's address.

The arrays have a row for each time that a wave made the access.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isadef.profile.records import BankModel

Words = NDArray[np.uint64]

_WIDEST_ACCESS = 256
"""In bytes: how far apart a lane's addresses may be in two pieces of one access."""
_NOTHING = np.uint64(2**64 - 1)


class Piece(NamedTuple):
    """One load, store or atomic of an instruction's body."""

    size: int
    masks: Words
    addresses: Words
    """By row and lane."""

    @staticmethod
    def joined(parts: Sequence[Piece]) -> Piece:
        masks = np.concatenate([each.masks for each in parts])
        return Piece(parts[0].size, masks, np.concatenate([each.addresses for each in parts]))

    def active(self) -> NDArray[np.bool_]:
        lanes = np.arange(self.addresses.shape[1], dtype=np.uint64)
        return (self.masks[:, None] >> lanes & np.uint64(1)).astype(bool)

    def bytes_moved(self) -> NDArray[np.int64]:
        return np.bitwise_count(self.masks).astype(np.int64) * self.size

    def blocks(self, block_bytes: int) -> Words:
        """The numbers of the blocks that each lane touches, by [row][lane][n], or _NOTHING."""
        first = self.addresses // np.uint64(block_bytes)
        last = (self.addresses + np.uint64(self.size - 1)) // np.uint64(block_bytes)
        counts = np.where(self.active(), last - first + np.uint64(1), np.uint64(0))
        steps = np.arange(min(int(counts.max()), self.size), dtype=np.uint64)
        return np.where(steps < counts[..., None], first[..., None] + steps, _NOTHING)


def cache_lines(pieces: Sequence[Piece], line_bytes: int) -> tuple[int, int]:
    """The lines that the rows touch, and the fewest that could hold their bytes.

    A body may move a wide value piece by piece. The hardware still sees one access.
    """
    whole, *others = pieces
    apart = []
    together = [whole]
    for piece in others:
        if aligned := _aligned_with(whole, piece):
            together.append(aligned)
        else:
            apart.append(piece)
    blocks = [piece.blocks(line_bytes).reshape(len(whole.masks), -1) for piece in together]
    touched = _is_first_of_its_value(np.sort(np.hstack(blocks), axis=1)).sum(axis=1)
    moved = np.sum([piece.bytes_moved() for piece in together], axis=0)
    fewest = np.minimum(-(-moved // line_bytes), touched)
    more_touched, more_fewest = cache_lines(apart, line_bytes) if apart else (0, 0)
    return int(touched.sum()) + more_touched, int(fewest.sum()) + more_fewest


def _aligned_with(whole: Piece, piece: Piece) -> Piece | None:
    """The piece with empty rows put in where a range check dropped it. None if it does not fit."""
    if len(piece.masks) == len(whole.masks):
        return piece
    masks, addresses = np.zeros_like(whole.masks), np.zeros_like(whole.addresses)
    candidates = enumerate(whole.masks.tolist())
    for mask, own in zip(piece.masks.tolist(), piece.addresses, strict=True):
        lane = (mask & -mask).bit_length() - 1
        for row, whole_mask in candidates:
            distance = int(own[lane]) - int(whole.addresses[row, lane])
            if not mask & ~whole_mask and 0 <= distance < _WIDEST_ACCESS:
                masks[row], addresses[row] = mask, own
                break
        else:
            return None
    return Piece(piece.size, masks, addresses)


def bank_conflicts(piece: Piece, op: str, model: BankModel) -> tuple[int, int]:
    """The phases that have an active lane, and the further turns that their busiest banks take."""
    rows, lanes = piece.addresses.shape
    phase = _phase_of_lanes(model, op, piece.size, lanes)
    phases, words = int(phase.max()) + 1, piece.blocks(model.word_bytes)
    # A request is a word in a phase. The low half of its key is the word, and the high the phase.
    keys = phase[:, None] << np.uint64(32) | words & np.uint64(0xFFFFFFFF)
    keys = np.sort(np.where(words == _NOTHING, _NOTHING, keys).reshape(rows, -1), axis=1)
    is_request = keys != _NOTHING if op == "atomic" else _is_first_of_its_value(keys)
    row, requests = np.nonzero(is_request)[0], keys[is_request].astype(np.int64)
    bank = (row * phases + (requests >> 32)) * model.banks + (requests & 0xFFFFFFFF) % model.banks
    demand = np.bincount(bank, minlength=rows * phases * model.banks)
    turns = demand.reshape(-1, model.banks).max(axis=1)
    used = int(np.count_nonzero(turns))
    return used, int(turns.sum()) - used


def _phase_of_lanes(model: BankModel, op: str, size: int, lanes: int) -> Words:
    lane = np.arange(lanes, dtype=np.uint64)
    for each in model.irregular:
        if (each.access, each.access_bytes) == (op, size):
            pattern = np.repeat(np.array(each.phases, np.uint64), each.run)
            return np.resize(pattern, lanes) + lane // len(pattern) * (max(each.phases) + 1)
    words = -(-size // model.word_bytes)
    return lane // max(model.banks >> (words - 1).bit_length(), 1)


def _is_first_of_its_value(ordered: Words) -> NDArray[np.bool_]:
    is_first: NDArray[np.bool_] = ordered != _NOTHING
    is_first[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
    return is_first
