"""The tiling search for more than 64 free cells, which needs spare ones: plain backtracking.

Cells, slots and placements are numbered as in `kernel`. A cell is a byte here, not a bit.
"""

from typing import Annotated, Any

from pentodb.native.arguments import Bytes, Column, Table
from pentodb.native.functions import entry
from pentodb.tiling.layout import PLACEMENT, SKIP, SPARE


@entry
def advance(
    cells: Table,
    pieces: Column,
    covered: Bytes,
    unused: Bytes,
    path: Table,
    resume: Column,
    found: Annotated[Any, "int32", 2],
    steps: int,
) -> int:
    """Searches on from the depth in `resume` for `steps` steps, or until `found` is full.

    `cells` holds the five cells of each placement, or -1, and `pieces` the piece of each slot. A
    row of `path` is the placement being tried, and the spare cells left. See also `kernel`.
    """
    count, depth = 0, resume[0]
    while depth >= 0 and steps > 0 and count < len(found):
        steps -= 1
        placement = path[depth, PLACEMENT]
        if path[depth, SPARE] < 0 or placement == len(cells):
            depth -= 1
            if depth >= 0:
                placement = path[depth, PLACEMENT]
                unused[pieces[placement & 63]] = True
                for index in range(5):
                    covered[cells[placement, index]] = False
                path[depth, PLACEMENT] += 1
            continue
        if covered[placement >> 6]:
            path[depth, PLACEMENT] = (placement | 63) + 1
            continue
        if placement & 63 == SKIP:
            path[depth, SPARE] -= 1
        elif cells[placement, 0] >= 0 and unused[pieces[placement & 63]]:
            blocked = False
            for index in range(1, 5):
                blocked |= covered[cells[placement, index]]
            if not blocked and depth == len(path) - 1:
                for above in range(len(path)):
                    found[count, above] = path[above, PLACEMENT]
                count += 1
            elif not blocked:
                unused[pieces[placement & 63]] = False
                for index in range(5):
                    covered[cells[placement, index]] = True
                depth += 1
                path[depth, PLACEMENT], path[depth, SPARE] = placement, path[depth - 1, SPARE]
                continue
        path[depth, PLACEMENT] += 1
    resume[0] = depth
    return count
