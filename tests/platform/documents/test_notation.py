import re

import pytest
from lxml import etree

from zoomqa.documents.formats.equations import linear
from zoomqa.documents.formats.symbols import in_unicode
from zoomqa.documents.formats.tick_boxes import in_words


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("<f><num>[a+b]</num><den>[2a]</den></f>", "(a+b)/(2a)"),
        ("<f><num>[1]</num><den>[2]</den></f>[m]<sSup><e>[v]</e><sup>[2]</sup></sSup>", "(1/2)mv²"),
        ("[3]<f><num>[1]</num><den>[2]</den></f>", "3 1/2"),
        ("<sSup><e>[x]</e><sup>[a]</sup></sSup>[y]", "x^a y"),
        ("<rad><deg/><e>[b-4]</e></rad>[+]<rad><deg>[5]</deg><e>[x]</e></rad>", "√(b-4)+x^(1/5)"),
        ("<nary><naryPr><chr val='∑'/></naryPr><sub>[i=1]</sub><e>[i]</e></nary>", "∑_(i=1) i"),
        ("[2]<func><fName>[sin]</fName><e><d><e>[𝑥]</e></d></e></func>", "2 sin(x)"),
        ("<m><mr><e>[1]</e><e>[2]</e></mr><mr><e>[3]</e><e>[4]</e></mr></m>", "1, 2; 3, 4"),
    ],
)
def test_an_equation_keeps_its_meaning_on_one_line(content, line):
    runs = re.sub(r"\[(.*?)\]", r"<r><t>\1</t></r>", content)
    assert linear(etree.fromstring(f"<oMath>{runs}</oMath>")) == line


def test_a_symbol_is_what_its_font_draws():
    assert in_unicode("m £ \uf0b3 5 – μ", "Symbol") == "μ ≤ ≥ 5 – μ"
    assert in_unicode("þ¨", "Wingdings") + in_unicode("R", "Wingdings 2") == "☑☐☑"
    assert in_unicode("m", "Segoe UI Symbol") == "m"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Smoker: ☐ Yes ☒ No", "Smoker: No (ticked)"),
        ("Smoker Yes ☐ No ☒ If so, say", "Smoker No (ticked). If so, say"),
        ("Smoker? ☐ Yes ☐ No", "Smoker? (nothing is ticked)"),
        ("Car: ☒ Yes ☐ No Van: ☐ Yes ☒ No", "Car: Yes (ticked). Van: No (ticked)"),
        ("By: ☐ Air ☒ Sea ☐ Road", "By: Sea (ticked). Not ticked: Air, Road"),
        ("By: Air ☐ Sea ☒", "By: Sea (ticked). Not ticked: Air"),
        ("By: [ ] Air [X] Sea", "By: Sea (ticked). Not ticked: Air"),
        ("□ Yes ■ No", "No (ticked)"),
        ("☐ No smoking.", "No smoking: no (not ticked)"),
        ("Insured: ☒", "Insured: yes (ticked)"),
    ],
)
def test_tick_boxes_say_what_is_chosen(text, words):
    assert in_words(text) == words


@pytest.mark.parametrize("text", ["Mark with ☒ what applies.", "Pay [ ] in [X] days.", "■ Nails"])
def test_what_only_looks_like_a_choice_is_unchanged(text):
    assert in_words(text) == text
