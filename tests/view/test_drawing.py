import shutil
import subprocess
import sys
from dataclasses import replace
from itertools import combinations

import pytest
from lxml import etree, html

import eventlang
from eventlang import Entity, Event, view
from eventlang.corpus import Document, EventAnnotation, Mention, Relation, read_documents
from eventlang.view.rows import WIDTH
from eventlang.view.scene import scene_of

BINDS = "[binds | Binding | Polarity = Negative][p53 | Protein | Theme = binds]"


def texts(source):
    return html.fromstring(view.to_html(source)).xpath("//svg[@class='text']")


def extent(rect):
    x, y, width, height = (float(rect.get(name)) for name in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


def check_layout(documents):
    """All words in order, all labels and arcs there, and no label on another or off the page."""
    for document in documents:
        drawings = texts(document)
        words = "".join(word for svg in drawings for word in svg.xpath("*[@class='words']/text()"))
        assert "".join(words.split()) == "".join(document.text.split())
        keys = {key for svg in drawings for key in svg.xpath("g[@class='node']/@data-key")}
        assert len(keys) == len(document.entities) + len(document.events)
        arcs = [arc for svg in drawings for arc in svg.xpath("g[@class='edge argument']")]
        pairs = {(event.id, id) for event in document.events for _, id in event.arguments}
        assert len({(arc.get("data-key"), arc.get("data-to")) for arc in arcs}) == len(pairs)
        for svg in drawings:
            boxes = [extent(rect) for rect in svg.xpath("g/rect")]
            for left, top, right, bottom in boxes:
                assert 0 <= left < right <= WIDTH
                assert 0 <= top < bottom <= float(svg.get("height"))
            for a, b in combinations(boxes, 2):
                assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1], document.id


def test_layout_of_hard_cases(hard, example_corpus):
    check_layout([hard, *read_documents(example_corpus)])


def test_layout_of_real_documents(data):
    check_layout(list(read_documents(data / "corpora/cg13/devel"))[:12])


def test_a_span_after_astral_characters_covers_its_own_words(hard):
    svg = texts(hard)[0]
    key = svg.xpath("g[@class='node'][starts-with(title, 'T2 ')]/@data-key")[0]
    left, _, right, _ = extent(svg.xpath(f"rect[@data-key='{key}']")[0])
    (word,) = svg.xpath("text[. = 'Marp2']")
    assert (left + 1, right - left - 2) == (float(word.get("x")), float(word.get("textlength")))


def test_halves_of_an_arc_across_sentences_name_their_far_ends(hard):
    first, second = texts(hard)
    assert "Cause of raises" in first.xpath("g/text/text()")
    leaving = second.xpath("g[@class='edge argument']/text/text()")
    assert any(label.startswith("Cause") for label in leaving)
    assert first.xpath("g[@class='edge fragment']")


def test_negation_and_speculation_are_drawn(hard):
    (negated,) = texts(hard)[0].xpath("g[@class='node'][starts-with(title, 'E3 ')]")
    assert negated.xpath("path[@class='cross']")
    assert negated.xpath("rect/@stroke-dasharray")
    tags = negated.xpath(f"../g[@class='tag'][@data-key='{negated.get('data-key')}']/text/text()")
    assert tags == ["not", "maybe"]


def test_hostile_text_stays_text(hostile):
    page = view.to_html(hostile, title=hostile.id)
    page.encode()
    assert "<img" not in page
    assert "<!--" not in page
    assert page.count("</script>") == 2
    assert "<" not in html.fromstring(page).get_element_by_id("data").text
    svg = etree.fromstring(view.to_svg(hostile))
    tags = {etree.QName(element).localname for element in svg.iter()}
    assert tags == {"svg", "style", "rect", "g", "text", "path", "title"}
    assert not {"\x1b", "\x00", "\u202e"} & set(view.to_tree(hostile) + view.to_dot(hostile))
    assert 'onerror=\\"document.title=1\\">&amp;amp;&lt;!--\\\\N' in view.to_dot(hostile)


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_labels_as_they_are(hard, hostile):
    drawn = subprocess.run(
        ["dot", "-Tsvg"],
        input=view.to_dot([hard, hostile]).encode(),
        capture_output=True,
        check=True,
    )
    labels = {each.text for each in etree.fromstring(drawn.stdout).iter("{*}text")}
    assert {"𝛼-Zelk", "Theme"} <= labels
    assert any('<img src=x onerror="document.title=1">&amp;<!--\\N' in each for each in labels)


def test_dot_has_a_shared_node_once(hard):
    dot = view.to_dot(hard)
    assert dot.count('"overexpression\\nPositive_regulation"') == 1
    assert dot.count(" -> ") == 10
    assert "block\\nNegative_regulation\\nNegation\\nSpeculation" in dot


def test_confidences_show_in_every_output():
    graph = eventlang.parse(BINDS)
    document = Document.from_graph("d", "", graph, confidences={graph.events[0]: 0.876})
    for draw in (view.to_html, view.to_svg, view.to_dot, view.to_tree):
        assert "confidence 0.88" in draw(document)
    assert ">Binding · 0.88<" in view.to_svg(document)


def test_a_row_is_placed_in_its_text_with_each_word_at_its_own_place():
    graph = eventlang.parse(
        "[binds | Binding][Zelk | Protein | Theme = binds][Nix | Protein | Theme2 = binds]"
        "[lost | Catabolism][Zelk | Protein | Theme = lost]"
    )
    document = Document.from_graph("d", "Zelk binds, and much later on Zelk is lost.", graph)
    events = [item for item in scene_of(document).items if item.is_event]
    places = [[filler.offsets for _, filler in event.arguments] for event in events]
    assert places == [[((0, 4),), ()], [((30, 34),)]]
    assert "Protein · not in the text" in view.to_svg(document)


def test_a_graph_that_unfolds_exponentially_is_drawn_small():
    node = Entity("x", "Protein")
    for level in range(60):
        node = Event(f"e{level}", "Binding", [("Theme", node), ("Theme2", node)])
    tree = view.to_tree(node)
    assert "shown before" in tree
    assert tree.count("\n") < 300
    assert etree.fromstring(view.to_svg(node)) is not None


def test_faulty_annotations_are_drawn_and_not_dropped(hard):
    faulty = (
        Mention("T90", "Protein", ((5000, 5004),), "gone"),
        EventAnnotation("E90", "Binding", "T6", (("Theme", "E91"),)),
        EventAnnotation("E91", "Binding", "T6", (("Theme", "E90"), ("Cause", "T99"))),
    )
    document = replace(hard, annotations=hard.annotations + faulty)
    tree = view.to_tree(document)
    assert "gone (Protein)" in tree
    assert "Cause: T99 (undefined)" in tree
    assert etree.fromstring(view.to_svg(document)) is not None


def test_jupyter_shows_graphs_events_and_documents(hard):
    graph = eventlang.parse(BINDS)
    for shown, word in ((graph, "p53"), (graph.events[0], "p53"), (hard, "Tovin")):
        assert word in etree.fromstring(shown._repr_svg_()).xpath("//text()")
        assert shown._repr_svg_() in shown._repr_html_()
    assert "no events" in eventlang.parse("ND")._repr_svg_()


def test_the_viewer_is_loaded_only_for_display():
    code = "import sys, eventlang.corpus; sys.exit('eventlang.view' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_other_things_are_refused():
    with pytest.raises(TypeError, match="cannot draw 3"):
        view.to_svg([3])


def test_a_relation_to_a_trigger_ends_at_its_event(document):
    mentions = [("T1", "Protein", "Zelk"), ("T2", "Binding", "binding")]
    relation = Relation("R1", "Coreference", (("Arg1", "T1"), ("Arg2", "T2")))
    scene = scene_of(document("d", "Zelk binding.", mentions, [("E1", "T2", {})], [relation]))
    assert [item.id for item in scene.items] == ["T1", "E1"]
    assert [(link.source.id, link.target.id) for link in scene.links] == [("T1", "E1")]
