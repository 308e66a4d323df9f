"""How rare each class is. model/statistics.py says how that is stored."""

from ..format.sections import class_size, classes_in

if False:
    from ..records import Model

RARITY_SHIFT = 4


def rarities_in(model: "Model") -> "list[int]":
    classes = classes_in(model)
    return [classes[at] >> RARITY_SHIFT for at in range(0, len(classes), class_size(model))]


def has_rare_class(model: "Model") -> bool:
    return any(rarity > 1 for rarity in rarities_in(model))
