"""Saving a pipeline where there is one already, or other work."""

import os
import shutil
from pathlib import Path

import pytest
import spacy
import srsly

from spacy_esl._util.files import STAGING_PREFIX
from spacy_esl.errors import EslError
from spacy_esl.pipelines.saving import save_pipeline

CHANGES = ("replace", "rename", "unlink", "symlink", "rmdir", "mkdir")
FOREIGN = {"notes.txt": b"mine", "esl_parser/notes.txt": b"mine too"}


def visible(folder):
    """What a reader finds in the folder, following links."""
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    return {
        name: path.read_bytes()
        for name, path in paths.items()
        if path.is_file() and not name.startswith(STAGING_PREFIX)
    }


def is_tidy(folder):
    return not any(p.is_symlink() or p.name.startswith(STAGING_PREFIX) for p in folder.rglob("*"))


@pytest.fixture(scope="module")
def pipelines(quick_train):
    return quick_train(["senter", "parser"]), quick_train(["senter", "tagger"])


def after_each_change(monkeypatch, action):
    is_busy = []

    def watched(change):
        def run(*arguments, **options):
            change(*arguments, **options)
            if not is_busy:
                is_busy.append(True)
                try:
                    action()
                finally:
                    is_busy.clear()

        return run

    for name in CHANGES:
        monkeypatch.setattr(os, name, watched(getattr(os, name)))


def refuse_links(*arguments, **options):
    raise OSError("This file system has no links.")


@pytest.mark.parametrize("has_links", [os.name == "posix", False])
@pytest.mark.parametrize("is_first", [False, True])
def test_a_kill_at_any_step_leaves_one_model_and_a_rerun_works(
    pipelines, tmp_path, monkeypatch, is_first, has_links
):
    old, new = pipelines
    folder, kills = tmp_path / "model", {}
    if not is_first:
        save_pipeline(old, folder, ["owl"])
    for name, content in FOREIGN.items():
        if not is_first or "/" not in name:
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content)
    before = visible(folder)
    if not has_links:
        monkeypatch.setattr(os, "symlink", refuse_links)

    def keep_what_a_kill_would_leave():
        state = frozenset((path, path.is_symlink()) for path in folder.rglob("*"))
        key = state, tuple(visible(folder))
        if key not in kills:
            kills[key] = shutil.copytree(folder, tmp_path / str(len(kills)), symlinks=True)

    with monkeypatch.context() as patch:
        after_each_change(patch, keep_what_a_kill_would_leave)
        save_pipeline(new, folder)
    after = visible(folder)
    assert is_tidy(folder) and spacy.load(folder).pipe_names == new.pipe_names
    assert after.items() >= FOREIGN.items() & before.items() and "esl_parser/model.esl" not in after
    assert len(kills) > 10
    if has_links:
        assert all(visible(left) in (before, after) for left in kills.values())
    for left in list(kills.values())[::5]:
        save_pipeline(new, left)
        assert is_tidy(left) and visible(left) == after


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(28, "No space left on device")])
def test_a_save_that_fails_midway_is_undone(pipelines, tmp_path, monkeypatch, error):
    old, new = pipelines
    save_pipeline(old, tmp_path)
    before, errors = visible(tmp_path), [error]

    def fail_once():
        if (tmp_path / "meta.json").is_symlink() and errors:
            raise errors.pop()

    after_each_change(monkeypatch, fail_once)
    with pytest.raises(type(error)):
        save_pipeline(new, tmp_path)
    assert is_tidy(tmp_path) and visible(tmp_path) == before
    assert not (tmp_path / "esl_tagger").exists()


@pytest.mark.parametrize("config", [None, "[app]\nport = 1", '[nlp]\npipeline = ["src"]'])
def test_a_folder_that_only_resembles_a_pipeline_is_left_alone(pipelines, tmp_path, config):
    srsly.write_json(tmp_path / "meta.json", {"components": ["src"]})
    (tmp_path / "src").mkdir()
    (tmp_path / "src/app.py").write_text("pass")
    if config:
        (tmp_path / "config.cfg").write_text(config)
    before = visible(tmp_path)
    with pytest.raises(EslError, match="in the way"):
        save_pipeline(pipelines[0], tmp_path)
    assert is_tidy(tmp_path) and visible(tmp_path) == before


def test_the_current_folder_and_what_its_links_lead_to_are_kept(pipelines, tmp_path, monkeypatch):
    folder, shared = tmp_path / "model", tmp_path / "shared"
    save_pipeline(pipelines[0], folder)
    (folder / "vocab").rename(shared).joinpath("strings.json").write_text('["mine"]')
    (folder / "vocab").symlink_to(shared, target_is_directory=True)
    before = visible(shared)
    monkeypatch.chdir(folder)
    save_pipeline(pipelines[1], ".")
    assert spacy.load(Path.cwd()).pipe_names == pipelines[1].pipe_names
    assert visible(shared) == before
