"""Tells the values that JSON can carry from those that need the columnar format."""

import math
import re


def is_json(value: object) -> bool:
    """Whether JSON gives it back as it is. It would make text of a number that is a key."""
    if type(value) is dict:
        return all(type(key) is str and is_json(item) for key, item in value.items())
    if type(value) is list:
        return all(map(is_json, value))
    if type(value) is str:
        return value.isascii() or not re.search("[\ud800-\udfff]", value)
    if type(value) is float:
        return math.isfinite(value)
    return value is None or type(value) is bool or (type(value) is int and abs(value) < 1 << 63)
