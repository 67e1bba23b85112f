"""The manual's explanation has the form that the command prints."""

import re
import shlex

from ..paths import ROOT


def outline(explanation):
    """What retraining leaves alone: the question, and the form of each line."""
    title, *reasons, rest = explanation.splitlines()
    return (
        re.fullmatch(r"(.+?): .+, not .+, by -?[\d.]+", title)[1],
        [bool(re.fullmatch(r" +[+-]\d+\.\d\d  .+=.+", line)) for line in reasons],
        bool(re.fullmatch(r" +[+-]\d+\.\d\d +\d+ more", rest)),
    )


def test_the_output_has_the_form_shown(cli):
    manual = "".join(page.read_text("utf-8") for page in ROOT.glob("docs/*.md"))
    (block,) = re.findall(r"```console\n(.*?)```", manual, re.DOTALL)
    command, _, output = block.partition("\n")
    assert outline(cli(*shlex.split(command)[2:]).stdout) == outline(output)
