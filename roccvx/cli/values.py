"""The values that options take, checked as they are parsed."""

import math
from argparse import ArgumentTypeError
from collections.abc import Callable

_GAINS = ("tp", "fp", "fn", "tn")


def number(text: str) -> float:
    """A finite number, or a percentage."""
    try:
        value = float(text.strip().replace("%", "e-2"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise ArgumentTypeError(f"{text!r} is not a number; write one such as 2.5")
    return value


def fraction(text: str) -> float:
    """A number from 0 to 1."""
    if not 0 <= (value := number(text)) <= 1:
        raise ArgumentTypeError(f"{text} is not from 0 to 1; write a fraction (0.95) or 95%")
    return value


def probability(text: str) -> float:
    """A number strictly between 0 and 1."""
    if (value := fraction(text)) in (0, 1):
        raise ArgumentTypeError(f"{text} is not strictly between 0 and 1; write 0.01 for 1%")
    return value


def complement(text: str) -> float:
    """One less a fraction, without the rounding error that would spoil 1 - 0.9."""
    return round(1 - fraction(text), 15)


def prior(text: str) -> float | str:
    """A probability, or the word ``sample``."""
    return text if text == "sample" else probability(text)


def cost(text: str) -> float:
    """A number of at least 0."""
    if (value := number(text)) < 0:
        raise ArgumentTypeError(f"{text} is negative; write what a mistake costs, or use --gains")
    return value


def positive(text: str) -> float:
    """A number above 0."""
    if (value := number(text)) <= 0:
        raise ArgumentTypeError(f"{text} is not above 0; write a positive number")
    return value


def gains(text: str) -> dict[str, float]:
    """A gain matrix by name, since every package lays it out differently."""
    pairs = [part.partition("=") for part in text.lower().replace(" ", "").split(",")]
    if sorted(name for name, _, _ in pairs) != sorted(_GAINS):
        raise ArgumentTypeError(f"{text!r} must name all four gains, as in tp=10,fp=-1,fn=-5,tn=0")
    return {name: number(value) for name, _, value in pairs}


def whole(least: int, most: float = math.inf) -> Callable[[str], int]:
    """The parser of a whole number within limits."""

    def parse(text: str) -> int:
        if not (text.isdecimal() and least <= int(text) <= most):
            limits = f"of at least {least}" if most == math.inf else f"from {least} to {most}"
            raise ArgumentTypeError(f"{text!r} is not allowed; write a whole number {limits}")
        return int(text)

    return parse


def ending_in(*suffixes: str) -> Callable[[str], str]:
    """The parser of a file name with one of `suffixes`."""

    def parse(text: str) -> str:
        if not text.lower().endswith(suffixes):
            raise ArgumentTypeError(f"{text!r} must end in {' or '.join(suffixes)}")
        return text

    return parse
