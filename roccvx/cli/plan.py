"""``roccvx plan``: the cases that an AUC needs, and from a pilot those that a threshold needs."""

from argparse import Namespace
from typing import Any

import numpy as np

import roccvx
from roccvx.cli.findings import in_options
from roccvx.cli.goal import read_criterion
from roccvx.cli.inputs.study import input_files, read_study
from roccvx.cli.outputs import check_standard_output
from roccvx.cli.run import what_was_read
from roccvx.cli.saved import dumped
from roccvx.cli.words import as_words
from roccvx.errors import InfeasibleError, InputError
from roccvx.summary.criteria import wording
from roccvx.summary.planning import plan_block, size_block

_MULTIPLES = 1, 2, 4, 8
"""By default, studies of so many times the pilot's positives are planned."""


def run(options: Namespace) -> None:
    """Print the sample size for an AUC and, given a pilot, the plan for its threshold."""
    criterion, inputs = read_criterion(options), input_files(options)
    check_standard_output(inputs)
    record: dict[str, Any] = dict.fromkeys(["input", "plan"])
    area, ratio, opening, blocks = options.auc, options.ratio or 1, [], []
    if inputs:
        with read_study(options) as study:
            record["input"], opening = study.to_dict(), what_was_read(study, options)
        if len(study.detectors) > 1:
            raise InputError("plan takes one pilot curve; pass one --score, and no --by")
        (pilot,) = study.detectors
        assert pilot.sizes
        ratio = options.ratio or pilot.sizes[0] / pilot.sizes[1]
        positives = np.array(options.n_positive or np.multiply(pilot.sizes[1], _MULTIPLES))
        try:
            curve = pilot.fit(method=options.method)
            plan = curve.plan(
                criterion,
                np.round(ratio * positives),
                positives,
                options.seed,
                confidence_level=options.confidence,
            )
        except (InputError, InfeasibleError) as error:
            raise InputError(in_options(error)) from None
        area = area or pilot.fit(method="empirical").auc()
        opening += [f"Criterion: {wording(criterion).aim}.", *curve.notes]
        record["plan"], blocks = plan.to_dict(), [plan_block(plan, criterion, pilot.score)]
    elif area is None or options.n_positive or criterion != roccvx.Youden():
        raise InputError("pass --auc for an AUC's sample size; a threshold's needs a pilot's FILE")
    if options.auc or 0.5 < area < 1:
        size = roccvx.sample_size(area, power=options.power, alpha=options.alpha, ratio=ratio)
        record["sample_size"], blocks = size.to_dict(), [size_block(size), *blocks]
    else:
        record["sample_size"] = None
        opening.append(f"The pilot's AUC, {area:.3f}, gives no sample size; pass --auc for one.")
    print(dumped(record, options) if options.json else as_words(opening, [], blocks))
