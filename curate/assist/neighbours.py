"""Exact nearest neighbours, a block at a time, so that memory goes with the number of rows and not its square."""

from typing import NamedTuple

import numpy as np

from curate.assist.space import Floats, Indices, members
from curate_schemas.progress import progress

BLOCK_CELLS = 20_000_000


class Nearest(NamedTuple):
    rows: Indices
    # Minus infinity where every row has the same owner.
    likeness: Floats


def nearest_outside(vectors: Floats, owners: Indices) -> Nearest:
    """For each row, the row of another owner with which it has the highest product."""
    owned = members(owners)
    found = Nearest(np.empty(len(vectors), np.intp), np.empty(len(vectors), np.float32))
    block = max(1, BLOCK_CELLS // len(vectors))
    with progress("Comparing samples", len(vectors)) as advance:
        for start in range(0, len(vectors), block):
            part = slice(start, start + block)
            products = vectors[part] @ vectors.T
            for line, owner in zip(products, owners[part], strict=True):
                line[owned[owner]] = -np.inf
            found.rows[part] = products.argmax(axis=1)
            found.likeness[part] = products[np.arange(len(products)), found.rows[part]]
            advance(len(products))
    return found
