"""Points in a plane that pull their neighbors near, and push all others away."""

import numpy as np

from .jit import kernel

_CORE = 0.01  # Within about this squared distance a push fades, so that no point is flung away.


@kernel
def settle(
    points: np.ndarray, links: np.ndarray, strangers: np.ndarray, push: float, rate: float
) -> None:
    """One pass, in place. A point and each of its `links` draw together. It then moves away from
    the points that follow it by the steps in `strangers`, which spares a random draw for each.

    The forces are the gradients of UMAP's loss with the similarity 1 / (1 + d²).
    """
    count = points.shape[0]
    for row in range(count):
        x, y = points[row, 0], points[row, 1]
        move_x = move_y = 0.0
        for place in range(links.shape[1]):
            other = links[row, place]
            dx, dy = points[other, 0] - x, points[other, 1] - y
            force = rate / (1 + dx * dx + dy * dy)
            move_x += force * dx
            move_y += force * dy
            points[other, 0] -= force * dx
            points[other, 1] -= force * dy
        for place in range(strangers.shape[0]):
            other = row + strangers[place]
            other -= count if other >= count else 0
            dx, dy = points[other, 0] - x, points[other, 1] - y
            squared = dx * dx + dy * dy
            force = rate * push / ((_CORE + squared) * (1 + squared))
            move_x -= force * dx
            move_y -= force * dy
        points[row, 0], points[row, 1] = x + move_x, y + move_y
