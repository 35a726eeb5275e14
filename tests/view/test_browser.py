import json
import re
from dataclasses import replace

from eventlang import view
from eventlang.corpus import EventAnnotation
from eventlang.run.show import compare

# Acts as a reader would, and notes what is in sight after each step.
READER = """<script>(async () => {
  const settle = async () => { do await new Promise((go) => setTimeout(go, 50)); while (busy); };
  let busy = 0;
  const plain = render;
  render = async () => { busy++; await plain(); busy--; };
  const seen = (selector) => all(main, selector).filter((one) => one.checkVisibility());
  const set = (name, value) => {
    fields[name].value = value;
    fields[name].dispatchEvent(new Event("input", { bubbles: true }));
  };
  const steps = {
    start() {},
    next: () => fields.next.click(),
    missed: () => document.querySelector("[value=missed].chip").click(),
    type: () => set("type", "Death"),
    cause: () => { set("type", ""); set("verdict", "spurious: arguments"); },
    confident: () => { set("verdict", ""); set("confidence", 0.9); },
    unsure: () => { set("verdict", "missed"); },
    search: () => { set("verdict", ""); set("confidence", 0); set("search", "CASE999 "); },
    clear: () => set("search", ""),
    point: () => seen(".node[data-type=Binding]")[0]
      .dispatchEvent(new Event("mouseover", { bubbles: true })),
  };
  const log = {};
  for (const [name, step] of Object.entries(steps)) {
    step();
    await settle();
    log[name] = {
      status: document.getElementById("status").textContent,
      ids: seen("h2").map((one) => one.textContent),
      sentences: seen("section").length,
      lit: seen(".node.lit").map((one) => one.dataset.type),
      address: location.hash,
    };
  }
  document.body.dataset.log = JSON.stringify(log);
})()</script>"""


def test_filters_pages_and_pointing_at_a_thousand_documents(browse, document):
    def case(number, theme, dies):
        text = f"Zelk binds Marp. Case{number} dies."
        mentions = [("T1", "Protein", "Zelk"), ("T2", "Protein", "Marp")]
        mentions += [("T3", "Binding", "binds"), *[("T4", "Death", "dies")] * dies]
        events = [("E1", "T3", {"Theme": theme}), *[("E2", "T4", {})] * dies]
        return document(f"d{number}", text, mentions, events)

    gold = [case(n, "T1", n % 250 == 7) for n in range(1000)]
    predicted = [case(n, "T2" if n in (500, 900) else "T1", False) for n in range(1000)]
    sure = [
        replace(item, confidence=0.95) if isinstance(item, EventAnnotation) else item
        for item in predicted[42].annotations
    ]
    predicted[42] = replace(predicted[42], annotations=tuple(sure))
    comparison = compare(gold, predicted)
    page = view.to_html(comparison, summary=comparison.summary)
    # The page's policy would stop the reader's script, as it does any other.
    page = re.sub(r"<meta http-equiv[^>]*>", "", page).replace("</body>", f"{READER}</body>")
    log = json.loads(browse(page).body.get("data-log"))

    assert log["start"]["status"] == "1–10 of 1,000 documents"
    assert log["next"]["ids"] == [f"d{n}" for n in range(10, 20)]
    assert log["missed"]["ids"] == ["d7", "d257", "d500", "d507", "d757", "d900"]
    assert log["missed"]["sentences"] == 6
    assert log["type"]["status"] == "4 documents (1,000 in all)"
    assert log["type"]["address"] == "#type=Death&verdict=missed"
    assert log["cause"]["ids"] == ["d500", "d900"]
    assert log["confident"]["ids"] == ["d42"]
    assert log["unsure"]["ids"] == log["missed"]["ids"]
    assert (log["search"]["ids"], log["search"]["sentences"]) == (["d999"], 1)
    assert sorted(log["point"]["lit"]) == ["Binding", "Binding", "Protein", "Protein"]


def test_the_slider_fades_unsure_events_in_the_graphs(browse, document):
    mentions = [("T1", "Regulation", "It"), ("T2", "Death", "dies")]
    found = document("d", "It dies.", mentions, [("E1", "T1", {"Theme": "E2"}), ("E2", "T2", {})])
    found.events[0].confidence, found.events[1].confidence = 0.9, 0.2
    dom = browse(view.to_html(found), "confidence=0.5")
    faded = dom.xpath("//*[contains(@class, 'graph')]//*[contains(@class, 'dim')]/@data-type")
    assert faded == ["Death"]


def test_an_address_opens_packed_documents_and_hostile_text_does_nothing(browse, hard, hostile):
    dom = browse(view.to_html([hostile] * 11 + [hard], title="Safe"), "page=2")
    assert dom.get_element_by_id("status").text == "11–12 of 12 documents"
    assert dom.findtext(".//title") == "Safe"
    assert not dom.xpath("//img")
    first, second = dom.xpath("//h2/text()")
    assert first.startswith('</script><img src=x onerror="document.title=1">&amp;<!--')
    assert second == "hard"
    assert "𝛼-Zelk" in dom.xpath("//text/text()")
