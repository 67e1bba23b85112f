"""`spacy-esl distill`"""

from pathlib import Path
from typing import Annotated

from tqdm import tqdm
from typer import Context, Option

from .. import distillation
from ..streaming import Summary
from ..streaming.inputs import Reading
from ..workers import Workers
from . import options
from .messages import say, show_summary, training_progress


def distill(
    context: Context,
    teacher: Annotated[
        str, Option(metavar="PIPELINE", help="Any spaCy pipeline: its folder or its package.")
    ],
    text: Annotated[
        Path, Option("--text", metavar="TEXT", help="A file or folder of text, CSV or JSON Lines.")
    ],
    output: options.Output,
    labelled: Annotated[
        Path | None,
        Option(metavar="DIR", help="For the teacher's labels. Default: the output + -labelled."),
    ] = None,
    train: Annotated[
        Path | None, Option(metavar="FILE", help="A gold corpus too, whose conventions win.")
    ] = None,
    dev: options.Dev = None,
    lang: Annotated[
        str | None, Option(metavar="CODE", help="If given, the teacher's must be the same.")
    ] = None,
    components: Annotated[
        str | None,
        Option(metavar="NAMES", help="Factories' names without esl_. Default: as the teacher."),
    ] = None,
    preset: options.Preset = "accurate",
    algorithm: options.Algorithm = None,
    vectors: options.Vectors = None,
    unlabelled: options.Unlabelled = None,
    assignments: options.Assignments = None,
    encoding: options.Encoding = None,
    input_format: options.TextFormat = None,
    text_field: options.TextField = "text",
    workers: options.NWorkers = 1,
    scheduler: options.Scheduler = None,
) -> None:
    """Train a fast pipeline on text that a slow one labels."""
    code = [Path(each) for each in context.find_root().params["code"] or ()]
    with (
        tqdm(desc="Labelling", unit=" tokens", unit_scale=True, leave=False, disable=None) as bar,
        training_progress() as report,
    ):

        def report_labelling(summary: Summary) -> None:
            show_summary(bar, summary)
            if summary.n_written + summary.n_skipped == summary.n_outputs:
                bar.close()
                say(
                    f"Files labelled: {summary.n_written:,}. Found labelled: {summary.n_skipped:,}."
                )

        result = distillation.distill(
            teacher,
            text,
            output,
            labelled=labelled,
            reading=Reading(input_format, encoding, text_field),
            workers=Workers(workers, scheduler, code),
            train=train or (),
            dev=dev,
            lang=lang,
            components=None if components is None else options.parse_components(components),
            preset=preset,
            settings=options.parse_settings(assignments, algorithm),
            vectors=vectors,
            unlabelled=unlabelled,
            labelling_progress=report_labelling,
            progress=report,
        )
    say(f"Saved to {output}, from {result.n_trained:,} model-labelled tokens in {result.labelled}")
    if result.agreement:
        print(
            f"Agreement with the teacher on {result.n_held_out:,} held-out tokens, "
            "from raw text, with no punctuation in arcs"
        )
    for name, value in result.agreement.items():
        print(f"{distillation.AGREEMENT[name]:16}{100 * value:7.2f}")
    print(f"The student is {result.speed_ratio:.1f} times as fast, by CPU time.")
