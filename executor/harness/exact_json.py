"""Reads JSON without the two losses of `json.loads`: a repeated key, and a rounded number."""

from json import JSONDecoder
from typing import Any

# A float keeps any number of so many digits.
FLOAT_DIGITS = 15


class RepeatedKeyError(Exception):
    """Its argument is the key."""


def fits_float(text: str) -> bool:
    """Whether the nearest float, printed with as many digits, gives this number back."""
    if (len(text) <= FLOAT_DIGITS and "e" not in text.lower()) or repr(float(text)) == text:
        return True
    from decimal import Decimal

    exact, nearest = Decimal(text), float(text)
    places = len(exact.as_tuple().digits) - 1
    return exact in (Decimal(repr(nearest)), Decimal(f"{nearest:.{places}e}"))


def fraction_of(text: str) -> Any:
    if fits_float(text):
        return float(text)
    from decimal import Decimal

    return Decimal(text)


def object_of(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        seen = set()
        for key, _ in pairs:
            if key in seen:
                raise RepeatedKeyError(key)
            seen.add(key)
    return mapping


def decoder() -> JSONDecoder:
    return JSONDecoder(object_pairs_hook=object_of, parse_float=fraction_of)
