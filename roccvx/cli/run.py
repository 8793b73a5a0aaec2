"""Every command but ``apply``: read the file, find the results, and hand them over."""

from argparse import Namespace

from roccvx.cli import figures
from roccvx.cli.findings import examine
from roccvx.cli.goal import read_goal
from roccvx.cli.inputs.study import input_files, read_study
from roccvx.cli.outputs import check_output, check_standard_output, warn, whole_file
from roccvx.cli.saved import as_json
from roccvx.cli.words import as_words


def run(options: Namespace) -> None:
    """Nothing is written or printed until all of it is ready."""
    goal = None if options.command == "auc" else read_goal(options)
    inputs = input_files(options)
    check_standard_output(inputs)
    for option, name in ("--plot", options.plot), ("--report", options.report):
        if name:
            check_output(option, name, inputs)
    with read_study(options) as study:
        figures.check(len(study.detectors), options)
        outcome = examine(study, goal, options)
        text = as_json(outcome) if options.json else as_words(outcome)
    files = {}
    if goal and options.plot:
        files[options.plot] = figures.plot(outcome.findings, goal, options)
    if goal and options.report:
        files[options.report] = figures.report(outcome, goal)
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
