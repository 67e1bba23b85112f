import io
import subprocess
import sys
from pathlib import Path

import pytest

from spacy_esl.corpus import read_corpus, write_conllu

TREEBANK = """\
# newdoc id = harbour
# sent_id = a
# text = Sie geht zum Hafen.
1 Sie sie PRON PPER Case=Nom|Number=Sing 2 nsubj 2:nsubj _
2 geht gehen VERB VVFIN _ 0 root 0:root _
2.1 eilt eilen VERB _ _ _ _ 2:conj _
3-4 zum _ _ _ _ _ _ _ _
3 zu zu ADP APPR _ 5 case 5:case _
4 dem der DET ART Number=Sing|NumType=Card 5 det 5:det _
5 Hafen Hafen NOUN NN _ 2 obl:arg 2:obl SpaceAfter=No
6 . . PUNCT $. _ 2 punct 2:punct Note=end

# sent_id = b
# text = Geht's?
1-2 Geht's _ _ _ _ _ _ _ SpaceAfter=No
1 Geht gehen VERB VVFIN _ 0 root 0:root _
2 's es PRON PPER _ 1 nsubj 1:nsubj _
3 ? ? PUNCT $. _ 1 punct 1:punct _

"""


def read(path, **options):
    return list(read_corpus(path, **options))


def written(write, sentences):
    stream = io.StringIO()
    write(sentences, stream)
    return stream.getvalue()


def with_tabs(text):
    lines = text.splitlines(keepends=True)
    return "".join(line if line[0] == "#" else line.replace(" ", "\t") for line in lines)


@pytest.fixture
def save(tmp_path):
    """Writes bytes or text to a file. With `tabs`, they replace the spaces in its rows."""

    def save(content, name="corpus", tabs=False):
        content = with_tabs(content) if tabs else content
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def treebank(save):
    return save(TREEBANK, "treebank", tabs=True)


@pytest.fixture
def assert_valid(tmp_path):
    def assert_valid(sentences):
        path = tmp_path / "output.conllu"
        with path.open("w", encoding="utf-8") as stream:
            write_conllu(sentences, stream)
        validator = Path(sys.executable).with_name("udvalidate")
        command = [validator, "--lang", "ud", "--level", "2", path]
        result = subprocess.run(command, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr

    return assert_valid
