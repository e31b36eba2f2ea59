"""SCENT and CENT: competitive evolutionary neural trees."""

from .._core.estimator import Seed
from .neural_tree import NeuralTree


class SCENT(NeuralTree):
    """The stochastic competitive evolutionary neural tree of Pensuwon, Adams and Davey.

    Each row descends to a leaf and pulls its winning branch towards it. A busy leaf grows two
    children if its rows are dense, and a sibling if they are not; growth that does not help is
    pruned. The leaves quantize the data. To find the groups in it, use `TreeClustering`.

    Parameters
    ----------
    growth_threshold : float
        A leaf may grow once it wins more than this share of its parent's rows.
    max_attempts : int
        How often a leaf may fail to grow.
    tolerance_ratio : float
        A child's tolerance, as a share of its parent's root mean squared distance. Lower values
        give more siblings and flatter trees.
    min_gain, min_total_gain : float
        Growth is kept if it removes these shares of the leaf's error and of the whole tree's.
        Below 600 rows, the second share rises in inverse proportion to the rows.
    min_activity : float
        A leaf that wins no more than this share of the rows is pruned.
    min_rows_to_grow : int
        A leaf also needs more than this many rows to grow, or a quarter of a smaller table.
    learning_rate : float
        How far a leaf moves towards a row at the start of an epoch. It falls to a tenth by the end.
        Inner nodes move less, the more rows they win.
    temperature : float
        How soft the decisions to grow, which way, and to prune are.
    noise : float
        The relative standard deviation of new nodes' tolerances and offsets.
    max_leaves : int or None
        A limit on the number of leaves.
    n_epochs : int or None
        A limit on the rounds of growth; None means 100. Growth usually ends well before.
    random_state : int, NumPy generator or None
    n_jobs : int or None
        Threads. None means every core that joblib and threadpoolctl allow.
    verbose : bool
        Show progress on standard error.
    memory : int
        How many of a stream's latest rows `partial_fit` keeps, and fits the tree to.

    Attributes
    ----------
    labels_ : array of shape (n_rows,)
        The leaf of each training row.
    prototypes_ : array of shape (n_leaves, n_features)
    tree_ : Tree

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from protogrove import SCENT
    >>> X, y = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    >>> model = SCENT(random_state=0).fit(X)
    >>> len(set(model.predict([[0, 0], [9, 0], [0, 9]])))
    3
    """

    def __init__(
        self,
        *,
        growth_threshold: float = 0.02,
        max_attempts: int = 4,
        tolerance_ratio: float = 0.45,
        min_gain: float = 0.05,
        min_total_gain: float = 0.02,
        min_activity: float = 0.005,
        min_rows_to_grow: int = 30,
        learning_rate: float = 0.1,
        temperature: float = 0.1,
        noise: float = 0.1,
        max_leaves: int | None = None,
        n_epochs: int | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        memory: int = 5_000,
    ) -> None:
        self.growth_threshold = growth_threshold
        self.max_attempts = max_attempts
        self.tolerance_ratio = tolerance_ratio
        self.min_gain = min_gain
        self.min_total_gain = min_total_gain
        self.min_activity = min_activity
        self.min_rows_to_grow = min_rows_to_grow
        self.learning_rate = learning_rate
        self.temperature = temperature
        self.noise = noise
        self.max_leaves = max_leaves
        self.n_epochs = n_epochs
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.memory = memory


class CENT(NeuralTree):
    """The competitive evolutionary neural tree: `SCENT` at zero temperature and zero noise.

    Its other parameters and its attributes are those of `SCENT`. The order of the rows and the
    positions of new nodes are still drawn from `random_state`.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from protogrove import CENT
    >>> X, y = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
    >>> model = CENT(random_state=0).fit(X)
    >>> len(set(model.predict([[0, 0], [9, 0], [0, 9]])))
    3
    """

    def __init__(
        self,
        *,
        growth_threshold: float = 0.02,
        max_attempts: int = 4,
        tolerance_ratio: float = 0.45,
        min_gain: float = 0.05,
        min_total_gain: float = 0.02,
        min_activity: float = 0.005,
        min_rows_to_grow: int = 30,
        learning_rate: float = 0.1,
        max_leaves: int | None = None,
        n_epochs: int | None = None,
        random_state: Seed = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        memory: int = 5_000,
    ) -> None:
        self.growth_threshold = growth_threshold
        self.max_attempts = max_attempts
        self.tolerance_ratio = tolerance_ratio
        self.min_gain = min_gain
        self.min_total_gain = min_total_gain
        self.min_activity = min_activity
        self.min_rows_to_grow = min_rows_to_grow
        self.learning_rate = learning_rate
        self.max_leaves = max_leaves
        self.n_epochs = n_epochs
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.memory = memory
