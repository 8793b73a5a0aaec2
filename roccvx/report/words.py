"""The report's sentences: the rule, what it delivers, and a methods paragraph for a paper."""

from collections.abc import Iterator

import roccvx
from roccvx.operating.expected_gain import Bayes, EqualError, Maximin, Youden
from roccvx.operating.target import Target
from roccvx.report import tables
from roccvx.report.section import Section

_CURVES = {
    "empirical": "was the empirical one, with no smoothing",
    "hull": "was the convex hull of the empirical one",
    "binormal": "was fitted by maximum likelihood under the binormal model",
}
_SPLINES = {
    "roc_spline": "monotone parametric splines through both corners",
    "density_spline": "nonnegative splines for the two classes' densities",
    "ratio_spline": "penalised logistic splines for the log likelihood ratio",
    "log_densities": "penalised splines for the two classes' log densities",
}
_INPUTS = {
    "scores": "the scores",
    "histograms": "histograms of the scores",
    "ratings": "the ordinal ratings",
    "points": "measured ROC points",
}


def rule(section: Section) -> str:
    """The decision rule."""
    point, threshold = section.point, tables.threshold(section)
    if point.constant is not None:
        return f"Call {'every' if point.constant else 'no'} case positive, whatever its score."
    if threshold is None:
        fpr, tpr = (tables.show(rate).estimate for rate in (point.fpr, point.tpr))
        return f"Operate at a false positive rate of {fpr} and a true positive rate of {tpr}."
    if names := section.rating_names:
        rating = threshold.estimate + " (counting from 0)" * (section.ratings is None)
        beyond = ", or any that is more suspicious" * (point.threshold < len(names) - 1)
        return f"Call a case positive if its rating is {rating}{beyond}."
    return f"Call a case positive if its score is {threshold.estimate} or {point.direction}."


def outcome(section: Section) -> str:
    """What the rule is the best at, and its two rates."""
    sensitivity, specificity = tables.rule_rates(section)
    brackets = f", with {section.level} intervals" * bool(section.intervals)
    return (
        f"This rule {_aim(section)}. "
        f"Its sensitivity is {sensitivity} and its specificity {specificity}{brackets}."
    )


def remarks(section: Section) -> Iterator[str]:
    """What a reader should know before using the rule."""
    found = section.intervals.notes if section.intervals else ()
    yield from dict.fromkeys([*found, *map(str, section.notes)])
    if section.point.latent:
        yield (
            "The best point lies on the smooth curve, between two ratings, and the table of the "
            "operating point describes it. The rule above is the best that whole ratings allow."
        )


def methods(section: Section) -> str:
    """The data, the fit, the criterion and the intervals, in the past tense."""
    sentences = [_data(section), _fit(section), f"We chose the point that {_aim(section)}."]
    if section.auc:
        sentences.append("The observed AUC is the Mann-Whitney statistic, with ties counted half.")
    if boot := section.bootstrap:
        chosen = ", with the model chosen again in each" * (len(section.curve.components) > 1)
        whole = ", keeping any groups and weights intact" * (section.data.units is not None)
        sentences.append(
            f"The point's {section.level} confidence intervals and the simultaneous band came from "
            f"{boot.n_resamples:,} stratified bootstrap resamples{whole}{chosen}."
        )
    sentences.append(
        f"The analysis used roccvx {roccvx.__version__}, which builds on Kanungo and Haralick's "
        "“Receiver operating characteristic curves and optimal Bayesian operating points”."
    )
    return " ".join(sentences)


def _data(section: Section) -> str:
    curve, text = section.curve, f"We analysed {_INPUTS[section.data.kind]}"
    if curve.n_positive is not None:
        label = "" if curve.pos_label in (None, True) else f" (labelled “{curve.pos_label}”)"
        text += f" of {curve.n_positive:,} positive{label} and {curve.n_negative:,} negative cases"
    if section.data.scale.has_thresholds and not section.rating_names:
        text += f", with {curve.direction} scores pointing to the positive class"
    return f"{text}."


def _fit(section: Section) -> str:
    parts = section.curve.components
    used = [part for part in parts if part.weight > 0]
    if len(used) == 1 and used[0].method in _CURVES:
        text = f"The ROC curve {_CURVES[used[0].method]}"
    else:
        kinds = dict.fromkeys(_SPLINES.get(p.method, f"the {p.method} curve") for p in used)
        text = f"The ROC curve was fitted with {' and '.join(kinds)}"
        if len(used) == 1 and used[0].smoothing is None:
            text += f", of degree {used[0].degree} with {used[0].knots.size} interior knots"
    if len(parts) == 1:
        return f"{text}."
    by_evidence = section.curve.method != "select" and all(part.smoothing for part in parts)
    merit = "Laplace evidence" if by_evidence else "cross-validated loss"
    if by_evidence and len({part.method for part in parts}) > 1:
        merit += " within each kind"
    if len(used) == 1:
        return f"{text}, the best of {len(parts)} candidates by {merit}."
    return f"{text}, as an average of {len(parts)} candidates weighted by their {merit}."


def _aim(section: Section) -> str:
    """The criterion, as what its point does."""
    criterion, point = section.criterion, section.point
    if isinstance(criterion, Youden):
        return "maximises Youden's index, the sum of sensitivity and specificity less one"
    if isinstance(criterion, EqualError):
        return "minimises the greater of the two error rates"
    if isinstance(criterion, Bayes | Maximin):
        gains = criterion.gains
        stakes = f"where {gains}"
        if gains.tp or gains.tn:
            stakes = (
                f"where a hit gains {gains.tp:g}, a false alarm {gains.fp:g}, a miss {gains.fn:g} "
                f"and a correct rejection {gains.tn:g}"
            )
        if isinstance(criterion, Bayes):
            source = " (the data's own)" * (criterion.prior == "sample")
            return f"maximises the expected gain at a prior of {point.prior:.6g}{source}, {stakes}"
        low, high = criterion.prior_range
        return (
            f"maximises the expected gain under the least favourable prior from {low:g} to "
            f"{high:g} (here {point.prior:.3g}), {stakes}"
        )
    if isinstance(criterion, Target):
        only_tpr = criterion.max_fpr is None and criterion.min_precision is None
        best = "specificity" if only_tpr else "sensitivity"
        return f"maximises the {best} under {criterion}".replace("<=", "≤").replace(">=", "≥")
    return "maximises the given utility function of the two rates"
