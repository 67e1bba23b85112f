"""Real processes, and a real Dask cluster on loopback. Whatever is killed, the output is equal."""

import json
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import count

import pytest
import spacy

from spacy_esl import workers
from spacy_esl.errors import EslError
from spacy_esl.streaming import Job
from spacy_esl.streaming.writers import WRITERS
from spacy_esl.workers import Workers, import_once

from .helpers import PATIENCE, contents, running, wait_for, write_records

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="uses process groups")

N_FILES = 12
CODE = """
from spacy.language import Language
from spacy.tokens import Token

Token.set_extension("test_NAME", default="seen")  # A second time, this would fail.
Language.component("test_NAME", assigns=["token._.test_NAME"], func=lambda doc: doc)
"""


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    for number in range(N_FILES):
        write_records(folder / f"{number:02}.jsonl", 40, number)
    with (folder / "03.jsonl").open("a") as stream:
        stream.write("oops\n")
    return folder


@pytest.fixture(scope="module")
def undisturbed(cli, model_dir, inputs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    cli("annotate", "--model", model_dir, inputs, "--output", folder, status=3)
    return contents(folder)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A client of `dask scheduler` and two of `dask worker`, which restart when killed."""
    distributed = pytest.importorskip("distributed")
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"
    shared = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0"  # As in the manual.
    with ExitStack() as stack:
        dask = partial(running, "dask", stderr=subprocess.DEVNULL)
        stack.enter_context(dask("scheduler", *shared, "--port", 0, "--scheduler-file", file))
        wait_for(lambda: file.exists() and file.read_text().strip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        sizes = "--nworkers", 2, "--nthreads", 1, "--memory-limit", 0
        stack.enter_context(dask("worker", address, *shared, *sizes, "--local-directory", folder))
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, PATIENCE)
        yield client


def n_tasks_run(cluster):
    return cluster.run(lambda dask_worker: dask_worker.state.executed_count)


def die_on_three(item):
    return os.kill(os.getpid(), signal.SIGKILL) if item == 3 else item


def test_local_workers_change_nothing(model_dir, inputs, undisturbed, tmp_path):
    job = Job(str(model_dir), workers=Workers(2), batch_words=500, report=str)
    job.to_folder([inputs], tmp_path)
    assert contents(tmp_path) == undisturbed


@pytest.mark.parametrize("format", sorted(WRITERS.keys() - {"csv", "tsv"}))
def test_each_format_is_the_same_from_workers(model_dir, inputs, tmp_path, format):
    Job(str(model_dir), format).to_file([inputs / "00.jsonl"], tmp_path / "one")
    shared = Job(str(model_dir), format, workers=Workers(2), batch_words=400)
    shared.to_file([inputs / "00.jsonl"], tmp_path / "two")
    assert (tmp_path / "one").read_bytes() == (tmp_path / "two").read_bytes()


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_each_worker_runs_the_users_code_once(cli, tmp_path, monkeypatch, method):
    (tmp_path / "mine.py").write_text(CODE.replace("NAME", method))
    import_once(tmp_path / "mine.py")
    nlp = spacy.blank("xx")
    nlp.add_pipe(f"test_{method}")
    nlp.to_disk(tmp_path / "model")
    context = multiprocessing.get_context(method)
    monkeypatch.setattr(
        workers, "ProcessPoolExecutor", partial(ProcessPoolExecutor, mp_context=context)
    )
    arguments = "annotate", "--model", tmp_path / "model", "--workers", 2
    assert "seen" in cli("--code", tmp_path / "mine.py", *arguments, input="Hello").stdout


def test_workers_read_only_a_little_ahead():
    items = count()
    results = Workers(2).map(abs, items)
    assert [next(results) for _ in range(20)] == list(range(20))
    results.close()
    assert next(items) <= 20 + 2 * workers.QUEUED_PER_WORKER


def test_a_killed_local_worker_is_an_error_and_no_hang():
    with pytest.raises(EslError, match="worker was killed"):
        list(Workers(2).map(die_on_three, range(9)))


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT] if os.name == "posix" else [])
def test_a_stopped_command_is_finished_by_a_rerun(
    cli, model_dir, inputs, undisturbed, tmp_path, number
):
    arguments = "annotate", "--model", model_dir, inputs, "--output", tmp_path, "--workers", 2
    with running("spacy_esl", *arguments, stderr=subprocess.PIPE) as command:
        wait_for((tmp_path / "01.jsonl").exists)
        command.send_signal(number)
        _, errors = command.communicate(timeout=PATIENCE)  # Only once the workers have gone too.
    assert b"Traceback" not in errors
    assert command.returncode == (130 if number == signal.SIGINT else -number)
    results = {name: data for name, data in contents(tmp_path).items() if name[0] != "."}
    assert 2 <= len(results) < N_FILES and results.items() <= undisturbed.items()
    assert "finished: 0" not in cli(*arguments, status=3).stderr
    assert contents(tmp_path) == undisturbed


def test_a_cluster_listens_on_loopback_alone(cluster):
    psutil = pytest.importorskip("psutil")
    workers = [psutil.Process(pid) for pid in cluster.run(os.getpid).values()]
    scheduler = psutil.Process(cluster.run_on_scheduler(os.getpid))
    sockets = [
        s for each in (scheduler, workers[0].parent(), *workers) for s in each.net_connections()
    ]
    assert {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN} == {"127.0.0.1"}


def test_a_cluster_changes_nothing(annotate, cluster, inputs, undisturbed, tmp_path):
    before = n_tasks_run(cluster)
    annotate(inputs, "--output", tmp_path, "--scheduler", cluster.scheduler.address, status=3)
    assert contents(tmp_path) == undisturbed
    assert sum(n_tasks_run(cluster).values()) >= sum(before.values()) + N_FILES


def test_folds_on_a_cluster_equal_those_on_threads(cli, cluster, dev_file):
    arguments = "crossval", dev_file, "--folds", 3, "--components", "tagger", "--json"
    arguments += "--set", "tagger.templates=basic"
    before = sum(n_tasks_run(cluster).values())
    assert (
        cli(*arguments, "--scheduler", cluster.scheduler.address).stdout == cli(*arguments).stdout
    )
    assert sum(n_tasks_run(cluster).values()) >= before + 3


def test_members_trained_on_a_cluster_equal_those_trained_here(cli, cluster, dev_file, tmp_path):
    members = ["arc-eager", {"algorithm": "eisner", "guides": ["planar"]}]
    arguments = "train", "--lang", "xx", "--train", dev_file, "--dev", dev_file, "--gold-tags"
    arguments += "--components", "ensemble", "--set", f"ensemble.members={json.dumps(members)}"
    arguments += "--set", "ensemble.templates=basic", "--set", "ensemble.choose=false"
    before = sum(n_tasks_run(cluster).values())
    cli(*arguments, "--output", tmp_path / "there", "--scheduler", cluster.scheduler.address)
    cli(*arguments, "--output", tmp_path / "here")
    assert contents(tmp_path / "there") == contents(tmp_path / "here")
    assert sum(n_tasks_run(cluster).values()) >= before + 2


def test_a_command_killed_on_a_cluster_is_finished_by_a_rerun(
    cli, cluster, model_dir, inputs, undisturbed, tmp_path
):
    arguments = "annotate", "--model", model_dir, inputs, "--output", tmp_path
    arguments += "--scheduler", cluster.scheduler.address
    with running("spacy_esl", *arguments, stderr=subprocess.DEVNULL):
        wait_for((tmp_path / "01.jsonl").exists)
    assert contents(tmp_path) != undisturbed
    cli(*arguments, status=3)
    assert contents(tmp_path) == undisturbed


def test_killing_every_dask_worker_changes_nothing(
    cluster, model_dir, inputs, undisturbed, tmp_path
):
    victims = list(cluster.run(os.getpid).values())

    def kill_midway(summary):
        while summary.n_written == 2 and victims:
            os.kill(victims.pop(), signal.SIGKILL)

    remote = Workers(scheduler=cluster.scheduler.address)
    job = Job(str(model_dir), workers=remote, batch_words=500, report=str, progress=kill_midway)
    job.to_folder([inputs], tmp_path)
    assert not victims and contents(tmp_path) == undisturbed


def test_a_scheduler_that_does_not_answer_gets_one_message(annotate, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        result = annotate("--scheduler", address, input="Hello", status=1)
    assert f"Cannot reach a Dask scheduler at {address}" in result.stderr


def test_without_dask_its_package_is_named(annotate, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "install distributed" in annotate("--scheduler", "unused", input="Hi", status=1).stderr
