import io
from html.parser import HTMLParser

import pytest
import spacy
from spacy.tokens import Doc, Span

from spacy_esl.clusters import set_clusters
from spacy_esl.streaming.passage import Passage
from spacy_esl.streaming.writers import as_html

HOSTILE = ["<script>alert(1)</script>", 'a"><img/b="c', "&amp;", "{label}", "</svg>", "'<b>"]
VOID = {"meta"}
OURS = {
    *("html", "head", "meta", "title", "style", "body", "article", "h1", "h2", "div", "p", "span"),
    *("i", "b", "bdi", "small", "aside", "ul", "li", "details", "summary", "figure"),
    *("svg", "g", "path", "rect", "text", "tspan", "textpath"),
}


class Page(HTMLParser):
    """Each element's name, attributes and text. Elements must be ours, and must nest."""

    def __init__(self, markup):
        super().__init__()
        self.elements, self.open = [], []
        self.feed(markup)
        assert not self.open

    def handle_starttag(self, tag, attrs):
        assert tag in OURS
        self.elements.append({"": tag, "text": "", **dict(attrs)})
        self.open += self.elements[-1:] * (tag not in VOID)

    def handle_endtag(self, tag):
        assert self.open.pop()[""] == tag

    def handle_data(self, data):
        for element in self.open:
            element["text"] += data

    def of(self, name, field="text"):
        return [each[field] for each in self.elements if name in each.get("class", "").split()]


def page_of(doc, **fields):
    as_html([Passage(doc, None, fields)], stream := io.StringIO())
    return Page(stream.getvalue())


@pytest.mark.parametrize("lang", ["en", "ar"])
def test_text_stays_text_wherever_it_goes(lang):
    short = [each[:12] for each in HOSTILE]
    doc = Doc(spacy.blank(lang).vocab, short, tags=short, deps=HOSTILE, heads=[0] * len(short))
    doc.spans["chunks"] = [Span(doc, k, k + 1, label) for k, label in enumerate(HOSTILE)]
    doc.spans["quotes"] = [Span(doc, 2, 5, "direct", span_id="1")]
    doc.spans["quote_speakers"] = [Span(doc, 1, 2, span_id="1")]
    set_clusters(doc, [[(1, 2), (3, 4)]], [0])
    page = page_of(doc, id=HOSTILE[0])
    assert page.of("text") == [doc.text]
    assert page.of("displacy-word") == page.of("displacy-tag") == short
    assert page.of("displacy-label") == HOSTILE[1:]
    assert page.of("chunk") == HOSTILE
    assert [each["text"] for each in page.elements if each[""] == "h1"] == HOSTILE[:1]
    assert [each["title"] for each in page.elements if "title" in each] == [short[1]] * 2
    links = [value for each in page.elements for key, value in each.items() if "href" in key]
    assert all(link.startswith("#arrow") for link in links)


def test_nested_and_crossing_spans_keep_their_text():
    doc = spacy.blank("en")("Her  own sister\n saw her twin there.")
    set_clusters(doc, [[(0, 1), (6, 7)], [(0, 4), (6, 8)], [(3, 6)]])
    page = page_of(doc)
    assert page.of("text") == [doc.text]
    in_text = [each for each in page.elements if "title" in each]
    assert [(each["data-cluster"], each["text"]) for each in in_text] == [
        *(("1", "Her  own sister"), ("2", "Her"), ("3", "sister"), ("3", "\n saw")),
        *(("1", "her twin"), ("2", "her")),
    ]
    assert not page.of("displacy")


def test_the_command_draws_each_sentence_and_repeats_itself(cli, model_dir, tmp_path):
    text = "Mira lifts the jar inna river. The owls watch.\n\nTomas opens the gate."
    cli("annotate", "--model", model_dir, "--output", tmp_path / "page.html", input=text)
    markup = cli("annotate", "--model", model_dir, "--format", "html", input=text).stdout
    assert markup == (tmp_path / "page.html").read_text("utf-8")
    page = Page(markup)
    assert page.of("text") == [text]
    assert page.of("displacy-word")[3:7] == ["jar", "in", "the", "river"]
    assert len(page.of("displacy-arc")) == len(page.of("displacy-word")) - 3
