"""A first name for each cluster, from its traits."""

from collections import Counter

from .traits import Trait

_CHARACTERS = 50  # of each trait


def default_names(traits: dict[int, list[Trait]]) -> dict[int, str]:
    """Two traits, or more where that tells two clusters apart. No two names are the same."""
    if len(traits) == 1:
        return dict.fromkeys(traits, "All rows")
    brief = {cluster: _name(own[:2]) for cluster, own in traits.items()}
    taken = Counter(brief.values())
    names = {c: name if taken[name] == 1 else _name(traits[c]) for c, name in brief.items()}
    taken = Counter(names.values())
    return {
        cluster: name if name and taken[name] == 1 else f"{name or 'Cluster'} {cluster}"
        for cluster, name in names.items()
    }


def _name(traits: list[Trait]) -> str:
    return ", ".join(_without_its_middle(trait.phrase) for trait in traits)


def _without_its_middle(phrase: str) -> str:
    """Long names often begin alike, and a category's value comes last."""
    half = _CHARACTERS // 2
    return phrase if len(phrase) <= _CHARACTERS + 3 else f"{phrase[:half]}...{phrase[-half:]}"
