"""Which letters lie side by side."""

from itertools import permutations

LAYOUTS = {
    "qwerty": ("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    "qwertz": ("qwertzuiopü", "asdfghjklöä", "yxcvbnm"),
    "azerty": ("azertyuiop", "qsdfghjklmù", "wxcvbn"),
}
_STAGGER = (0, 0.25, 0.75)  # how far each row starts to the right, in keys


def neighboring_keys(layout: str) -> set[tuple[str, str]]:
    places = {key: (r, c + _STAGGER[r]) for r, row in enumerate(LAYOUTS[layout]) for c, key in enumerate(row)}
    return {
        (a, b)
        for a, b in permutations(places, 2)
        if all(abs(p - q) <= 1 for p, q in zip(places[a], places[b], strict=True))
    }
