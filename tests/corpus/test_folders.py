import zipfile
from pathlib import Path

from spacy_esl.corpus import open_sources


def listed(root):
    skipped = []
    read = [source.name for source in open_sources(root, on_skip=skipped.append)]
    return [[Path(name).relative_to(root).as_posix() for name in each] for each in (read, skipped)]


def test_cats_txt_is_read_unless_it_lists_the_other_files(tmp_path):
    files = {"ca01": "Owls", "cats.txt": "ca01 news\n", "pets/cats.txt": "Cats purr.\n"}
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        archive.extractall(tmp_path / "all")
    for name in "all", "all.zip":
        assert listed(tmp_path / name) == [["ca01", "pets/cats.txt"], ["cats.txt"]]


def test_links_are_followed_to_each_folder_once(tmp_path):
    for name in "in/real/a.txt", "outside/b.txt":
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("Owls")
    links = {
        "in/alias": "in/real",
        "in/broken": "absent",
        "in/more": "outside",
        "in/up": ".",
        "outside/back": "in",
        "outside/self": "outside",
    }
    for name, target in links.items():
        (tmp_path / name).symlink_to(tmp_path / target)
    assert listed(tmp_path / "in") == [
        ["more/b.txt", "real/a.txt"],
        ["alias", "broken", "more/back", "more/self", "up"],
    ]
