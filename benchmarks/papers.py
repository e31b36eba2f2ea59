"""Every table and figure of docs/papers.md."""

import hesitant_paper
import scent_paper
from common import run

if __name__ == "__main__":
    run(__doc__, *scent_paper.PARTS, *hesitant_paper.PARTS)
