"""Every public clusterer and classifier, so that a new one is tested without being listed."""

from sklearn.base import ClassifierMixin, ClusterMixin

import protogrove


def _public(kind):
    found = (getattr(protogrove, name) for name in protogrove.__all__)
    return [item for item in found if isinstance(item, type) and issubclass(item, kind)]


CLUSTERERS, CLASSIFIERS = _public(ClusterMixin), _public(ClassifierMixin)
ESTIMATORS = CLUSTERERS + CLASSIFIERS


def takes(estimator, parameter):
    return parameter in estimator().get_params()


def make(estimator, **wishes):
    """A seeded estimator, with those of the wishes that are among its parameters."""
    wishes = {"random_state": 0} | wishes
    return estimator(**{name: value for name, value in wishes.items() if takes(estimator, name)})
