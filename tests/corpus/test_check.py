import json

import pytest

from .conftest import with_tabs
from .samples import SAMPLES

FAULTY = with_tabs("""\
# sent_id = cycles
1 a _ X _ _ 2 dep _ Entity=(1
2 b _ X _ _ 1 dep _ _
3 c _ NOUNY _ _ 3 dep _ _

1 a _ X _ _ 0 root _ _
2 b _ X _ _ 9 dep _ Entity=7)
3 c _ X _ _ 0 root _ _

1 a _ X _ _ 0 root _

1 a _ X _ _ 0 root _ Entity=(2)(3)
""")


def check(cli, *arguments, status=0):
    return json.loads(cli("check", "--json", *arguments, status=status).stdout)


def test_every_fault_is_found_in_one_pass(cli, save):
    path = save(FAULTY)
    (report,) = check(cli, path, status=1)
    assert sorted(error.removeprefix(f"{path}, line ")[:40] for error in report["errors"]) == [
        "10: expected 10 tab-separated columns, f",
        "2: the heads form a cycle: 1 -> 2 -> 1 (",
        "2: unbalanced brackets: (1 is not closed",
        "4: UPOS 'NOUNY' is not a universal tag; ",
        "4: the heads form a cycle: 3 -> 3 (c)",
        "7: head 9 is out of range in a sentence ",
        "7: unbalanced brackets: 7) closes no men",
        "8: a second root in a sentence; if the f",
    ]
    assert report["warnings"] == [f"{path}, line 12: the mention 'a' is in 2 clusters"]
    assert cli("check", path, status=1).stdout.endswith("Errors: 8. Warnings: 1.\n")


@pytest.mark.parametrize("sample", SAMPLES)
def test_sound_files_pass(cli, save, sample):
    (report,) = check(cli, save(SAMPLES[sample]))
    assert report["statistics"]["sentences"] > 1


@pytest.mark.parametrize("sample", ["corefud", "conll2012", "cluster-words"])
def test_statistics_of_coreference(cli, save, sample):
    (report,) = check(cli, save(SAMPLES[sample]))
    expected = {"documents": 2, "words": 14, "mentions": 7, "clusters": 3, "speakers": 2}
    assert report["statistics"].items() >= expected.items()


def test_crossing_arcs_and_several_roots(cli, save):
    rows = "1 a _ x x _ 3 A _ _\n2 b _ x x _ 0 A _ _\n3 c _ x x _ 2 A _ _\n\n"
    (report,) = check(cli, save(with_tabs(rows) + SAMPLES["conllx"]))
    assert (report["statistics"]["trees"], report["statistics"]["trees with crossing arcs"]) == (
        3,
        1,
    )
    assert "line 8: 2 roots" in report["warnings"][0]


def test_dev_is_compared_with_train(cli, save):
    train, dev = save("a_A b_B\nc_C d_A", "train"), save("e_A a_Z\nc_C d_A", "dev")
    _, report = check(cli, "--train", train, "--dev", dev)
    assert report["statistics"]["unseen words"] == 1
    assert report["warnings"] == [
        f"{dev}, line 2: the same sentence is at {train}, line 2",
        f"{dev}: XPOS tags not in training (1): Z",
    ]


def test_a_bad_file_does_not_hide_the_next(cli, save, tmp_path):
    for name, content in {"a": b"\0", "b": "x_A y_B\nz w_B\nv", "c": "x_A y_B"}.items():
        save(content, name)
    report, missing = check(cli, tmp_path, tmp_path / "absent", status=1)
    assert (len(report["errors"]), report["statistics"]["files"]) == (3, 3)
    assert "No such file" in missing["errors"][0]
