"""Arithmetic on the two rates, as typed after ``--utility``. No other Python is run."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from roccvx.arrays import Floats
from roccvx.errors import InputError

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}
_OF_ONE = {"sqrt": np.sqrt, "log": np.log, "exp": np.exp, "abs": np.abs}
_OF_MANY = {"min": np.minimum, "max": np.maximum}


@dataclass(frozen=True, slots=True)
class Formula:
    """A vectorised function of FPR and TPR, which is worst wherever it is undefined."""

    text: str

    def __post_init__(self) -> None:
        if np.ndim(self._value(np.full(1, 0.25), np.full(1, 0.75))) == 0:
            raise InputError(f"--utility {self.text!r} is a constant; use fpr and tpr in it")

    def __call__(self, fpr: Floats, tpr: Floats) -> Floats:
        value = self._value(fpr, tpr)
        return np.where(np.isnan(value), -np.inf, value)

    def __repr__(self) -> str:
        return self.text

    def _value(self, fpr: Floats, tpr: Floats) -> Any:
        rates = {"fpr": fpr, "tpr": tpr, "fnr": 1 - tpr, "sensitivity": tpr, "specificity": 1 - fpr}
        try:
            tree = ast.parse(self.text.strip().lower().replace("^", "**"), mode="eval")
            with np.errstate(all="ignore"):
                return _evaluate(tree.body, rates)
        except (SyntaxError, ValueError, OverflowError, RecursionError):
            raise InputError(
                f"--utility {self.text!r} is not a formula; use numbers, + - * / ^, "
                f"{', '.join([*rates, *_OF_ONE, *_OF_MANY])}"
            ) from None


def _evaluate(node: ast.AST, rates: dict[str, Floats]) -> Any:
    match node:
        case ast.Constant(int() | float() as value):
            return float(value)
        case ast.Name(name) if name in rates:
            return rates[name]
        case ast.UnaryOp(operator, operand) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_evaluate(operand, rates))
        case ast.BinOp(left, operator, right) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_evaluate(left, rates), _evaluate(right, rates))
        case ast.Call(ast.Name(name), [argument], []) if name in _OF_ONE:
            return _OF_ONE[name](_evaluate(argument, rates))
        case ast.Call(ast.Name(name), [_, _, *_] as arguments, []) if name in _OF_MANY:
            return reduce(_OF_MANY[name], (_evaluate(each, rates) for each in arguments))
    raise SyntaxError
