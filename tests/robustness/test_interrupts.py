"""Ctrl-C, wherever it lands. `python -m benchmarks large-corpora interrupts` times it."""

import _thread
import pickle
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from spacy_esl._util.files import open_output
from spacy_esl._util.interrupts import Scope, Stopped, check_interrupt
from spacy_esl._util.parallel import in_parallel
from spacy_esl.components.base.jobs import run_jobs
from spacy_esl.learn import ChoiceProblem, Choices, LabelSets, LinearModel, Settings
from spacy_esl.learn.perceptron import train_epoch

from ..components.helpers import TEXT
from ..streaming.helpers import PATIENCE, contents, wait_for


def test_ctrl_c_ends_an_epoch():
    model = LinearModel.blank(["a"], [("a",)], 2, 1, Settings())
    rows, right = np.zeros((1, 1), np.uint32), np.zeros(1, np.int32)
    choices = Choices.among_labels(["a"], rows, right, LabelSets([[0, 1]], 2))
    order, learner = np.zeros(100_000_000, np.int32), model.learner
    threading.Thread(
        target=lambda: wait_for(lambda: learner.clock) and _thread.interrupt_main()
    ).start()
    with pytest.raises(KeyboardInterrupt):
        train_epoch(ChoiceProblem(learner, choices), order)
    assert learner.clock < len(order)


def test_each_components_compiled_loop_can_be_stopped(pipeline):
    doc = pipeline(f'{TEXT} "I won," said Mira. She smiled. ' * 3)
    unused = pickle.loads(pickle.dumps(pipeline))  # Cached answers would spare it the loop.
    for name, component in pipeline.pipeline:
        ((_, words),) = component.predict([doc])
        scope, task = Scope(), unused.get_pipe(name).state.task

        def predict(words, scope=scope, task=task):
            scope.is_over = True
            task.predict(words.without(task.writes))

        with ThreadPoolExecutor(1) as pool, pytest.raises(Stopped):
            pool.submit(scope.run, predict, words).result()


@pytest.mark.parametrize("route", ["training", "nested", "pipe"])
@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs POSIX signals")
def test_ctrl_c_reaches_worker_threads(trained, route):
    stopped = threading.Event()

    def endless(_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        try:
            wait_for(check_interrupt)
        except Stopped:
            stopped.set()

    routes = {
        "training": lambda: in_parallel(endless, [0]),
        "nested": lambda: in_parallel(lambda _: in_parallel(endless, [0]), [0]),
        "pipe": lambda: list(run_jobs(endless, [trained.make_doc("One")], 1, 2)),
    }
    with pytest.raises(KeyboardInterrupt):
        routes[route]()
    assert stopped.wait(PATIENCE)


def test_a_ctrl_c_that_wakes_nobody_is_still_noticed():
    stopped = threading.Event()

    def endless(_):
        time.sleep(0.05)  # Until the main thread sleeps.
        _thread.interrupt_main()
        try:
            wait_for(check_interrupt)
        except Stopped:
            stopped.set()

    with pytest.raises(KeyboardInterrupt):
        in_parallel(endless, [0])
    assert stopped.wait(PATIENCE)


def test_an_interrupted_output_leaves_the_old_one(tmp_path):
    (tmp_path / "out").write_text("before")
    with pytest.raises(KeyboardInterrupt), open_output(tmp_path / "out") as stream:
        stream.write("half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == {"out": b"before"}
