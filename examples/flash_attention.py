"""Causal flash attention in Triton, held against PyTorch's. Nothing here knows of isadef.

isadef triton --cpu gfx942 examples/flash_attention.py
"""

import torch
import triton
import triton.language as tl

DEVICE = triton.runtime.driver.active.get_active_torch_device()


@triton.jit
def attend(q, k, v, out, length, scale, WIDTH: tl.constexpr, BLOCK: tl.constexpr):
    """One program does a block of queries of one head, and goes once over the keys."""
    block, head = tl.program_id(0), tl.program_id(1)
    tile = tl.arange(0, BLOCK)[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :]
    head_start = head * length * WIDTH
    block_start = block * BLOCK * WIDTH
    queries = tl.load(q + head_start + block_start + tile)
    positions = block * BLOCK + tl.arange(0, BLOCK)

    highest = tl.full((BLOCK,), -float("inf"), tl.float32)
    weight_sum = tl.zeros((BLOCK,), tl.float32)
    result = tl.zeros((BLOCK, WIDTH), tl.float32)
    for first in range(0, (block + 1) * BLOCK, BLOCK):
        keys = tl.load(k + head_start + first * WIDTH + tile)
        values = tl.load(v + head_start + first * WIDTH + tile)
        scores = tl.dot(queries, tl.trans(keys)) * scale
        is_past = first + tl.arange(0, BLOCK)[None, :] <= positions[:, None]
        scores = tl.where(is_past, scores, -float("inf"))

        # A new maximum rescales all that has been summed so far.
        raised = tl.maximum(highest, tl.max(scores, axis=1))
        rescale = tl.exp(highest - raised)
        weights = tl.exp(scores - raised[:, None])
        weight_sum = weight_sum * rescale + tl.sum(weights, axis=1)
        result = result * rescale[:, None] + tl.dot(weights.to(values.dtype), values)
        highest = raised
    tl.store(out + head_start + block_start + tile, result / weight_sum[:, None])


def attention(q, k, v, block=32):
    """The tensors are contiguous, of [head][position][width], with whole blocks of positions."""
    heads, length, width = q.shape
    out = torch.empty_like(q)
    attend[length // block, heads](q, k, v, out, length, width**-0.5, WIDTH=width, BLOCK=block)
    return out


if __name__ == "__main__":
    torch.manual_seed(0)
    q, k, v = torch.randn(3, 2, 128, 32, dtype=torch.float16, device=DEVICE)
    expected = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    torch.testing.assert_close(attention(q, k, v), expected, atol=2e-3, rtol=0)
    print("Triton and PyTorch agree")
