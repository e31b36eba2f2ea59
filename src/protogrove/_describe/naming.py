"""A first name for each cluster, from its traits."""

from collections import Counter

from .traits import Trait, parted

_CHARACTERS = 50  # of each trait


def default_names(traits: dict[int, list[Trait]]) -> dict[int, str]:
    """Two traits or three keywords, or more where that tells clusters apart. All names differ."""
    if len(traits) == 1:
        return dict.fromkeys(traits, "All rows")
    brief = {cluster: _name(_leading(own, 2)) for cluster, own in traits.items()}
    taken = Counter(brief.values())
    names = {
        c: name if taken[name] == 1 else _name(_leading(traits[c], 3)) for c, name in brief.items()
    }
    taken = Counter(names.values())
    return {
        cluster: name if name and taken[name] == 1 else f"{name or 'Cluster'} {cluster}"
        for cluster, name in names.items()
    }


def _leading(traits: list[Trait], count: int) -> list[Trait]:
    keywords, others = parted(traits)
    return keywords[: count + 1] + others[: count - 1 if keywords else count]


def _name(traits: list[Trait]) -> str:
    return ", ".join(_without_its_middle(trait.phrase) for trait in traits)


def _without_its_middle(phrase: str) -> str:
    """Long names often begin alike, and a category's value comes last."""
    half = _CHARACTERS // 2
    return phrase if len(phrase) <= _CHARACTERS + 3 else f"{phrase[:half]}...{phrase[-half:]}"
