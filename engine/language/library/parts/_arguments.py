"""What the parts' constructors have in common."""

from manyrun.model import inf


def positive(part: str, argument: str, value: float) -> float:
    if not 0 < value < inf:
        raise ValueError(f"{part}: `{argument}` must be positive and finite, but it is {value}")
    return value


def not_negative(part: str, argument: str, value: float) -> float:
    if not 0 <= value < inf:
        raise ValueError(f"{part}: `{argument}` must be finite and 0 or more, but it is {value}")
    return value


def member_name(name: str | None, member: str) -> str | None:
    """The `name=` of one of a part's objects. With None, its path names it."""
    return None if name is None else f"{name}.{member}"
