"""Every command that examines detectors: read the file, find the results, and hand them over."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

from roccvx.cli import cutoffs, figures
from roccvx.cli.comparisons import compare_scores, compare_subgroups
from roccvx.cli.findings import Examined, examine, in_options
from roccvx.cli.inputs.detector import Study
from roccvx.cli.inputs.study import input_files, read_study
from roccvx.cli.outputs import check_output, check_standard_output, warn, whole_file
from roccvx.cli.saved import as_json
from roccvx.cli.tasks import Task, read_task
from roccvx.cli.words import as_words
from roccvx.errors import InputError
from roccvx.summary.result import Result


def run(options: Namespace) -> None:
    """Nothing is written or printed until all of it is ready."""
    task = read_task(options)
    inputs = [*input_files(options), *filter(None, [getattr(options, "rule", None)])]
    check_standard_output(inputs)
    for key in "table", "plot", "report":
        if name := getattr(options, key):
            check_output(f"--{key}", name, inputs)
    with read_study(options) as study:
        figures.check(len(study.detectors), options)
        examined = examine(study.detectors, options, task.step)
        result = _result(study, examined, task, options)
        if options.json:
            text = as_json(result, study, task.criterion, options)
        else:
            text = as_words([*result.source, *task.opening()], result.findings, result.blocks())
    makers: dict[str, Callable[[], bytes]] = {
        options.table: lambda: cutoffs.as_csv(examined, options.prior),
        options.plot: lambda: figures.plot(result, options),
        options.report: lambda: figures.report(result),
    }
    try:
        files = {name: make() for name, make in makers.items() if name}
    except InputError as error:
        raise InputError(in_options(error)) from None
    for name, content in files.items():
        with whole_file(name) as file:
            file.write(content)
    print(text)
    for sentence in study.remarks if options.json else ():
        warn(sentence)
    if options.stream and len(options.score) > 1:
        warn("scores are not compared under --stream, which does not keep the rows that pair them")
    for name in files:
        warn(f"wrote {name}")


def what_was_read(study: Study, options: Namespace) -> list[str]:
    """Sentences on the input, and on the rows left out."""
    rows = f"{study.n_rows:,} row{'s' * (study.n_rows != 1)}"
    positive = f"; positive means {options.label} = {study.positive}" if study.positive else ""
    design = {
        f"Each row stood for the number of cases in {options.count}.": options.count,
        f"Rows were weighted by {options.weight}.": options.weight,
        f"Rows were clustered by {' and '.join(options.group or ())}.": options.group,
    }
    read = f"The data were {rows} of {_short_name(study)}{positive}."
    return [read, *(sentence for sentence, given in design.items() if given), *study.remarks]


def _short_name(study: Study) -> str:
    """The files' names without their folders, which a shared report must not give away."""
    return " and ".join(Path(source.name).name for source in study.table.sources)


def _result(study: Study, examined: list[Examined], task: Task, options: Namespace) -> Result:
    return Result(
        title=_short_name(study),
        findings=[finding for _, finding in examined],
        source=what_was_read(study, options),
        area_method=options.auc_interval,
        by=options.by,
        allotments=task.finish(examined),
        pairs=[*compare_scores(examined, options)],
        spreads=[*compare_subgroups(examined)] if options.by else [],
    )
