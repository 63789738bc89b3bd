import pytest

from files import regions_of, saved
from zoomqa import ZoomQAError, read_documents
from zoomqa.documents.showing.excerpts import line_of

HEAD = (
    r"{\rtf1\ansi\ansicpg1250\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset2{\*\panose 05}Symbol;}"
    r"{\f2\fcharset204 Arial Cyr;}{\f3\fcharset128 Mincho;}{\f4\fcharset0 Arial;}}"
    r"{\stylesheet{\s1 heading 1;}{\s2 toc 1;}}{\info{\title Lease}{\author Ines}}"
)


def write(tmp_path, body):
    return saved(tmp_path / "a.rtf", f"{HEAD}{body}}}")


@pytest.mark.parametrize(
    ("body", "text"),
    [
        (r"\'a3\'f3d\'9f {\f2\'c4\'e0} {\f4\'a3}5", "Łódź Да £5"),
        (r"{\f3\'93\'8c\'83\\} \f4\dbch\af3\'93\'8c\hich\'e9", "東ソ 東é"),
        (r"\u8364?5{\uc2\u26481\'93\'8c}\u-10179?\u-8704?{\uc0\u233 e}", "€5東😀ée"),
        (r"50 {\f1 m}g {\f1\'a3} 10{\super 6} {\f1\u-3987?}", "50 μg ≤ 10⁶ μ"),
        (r'5{\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt}}g', "5μg"),
        (r"a{\v b\par}{\deleted c}\strike d\strike0 e\v f\plain{\revised g}", "aeg"),
        (r"a{\*\annotation b}{\pict\bin3 }{}ff}{\*\novel c}\{" + "\nd", "a{d"),
        (r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt here}}', "here"),
        (r"Free.{\super\chftn{\footnote\chftn Not Sundays.}}", "Free [footnote 1: Not Sundays]."),
        (r"a{\shp{\*\shpinst{\sp{\sn x}}{\shptxt b}}{\shprslt{\*\do{\dptxbxtext b}}}}", "a\n\nb"),
        (r"{\mmath{\*\moMath{\mf{\mnum{\mr a}}{\mden{\mr b}}}}{\mmathPict 0f}}", "a/b"),
        (
            r"{\listtext 4.2\tab}\ls1 Fees\par{\listtext (a)\tab}\ilvl1 rent",
            "4.2 Fees\n\n4.2(a) rent",
        ),
        (
            r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}} Paid",
            "Paid: yes (ticked)",
        ),
    ],
)
def test_text_is_read_as_it_is_shown(tmp_path, caplog, body, text):
    assert read_documents(write(tmp_path, body))[0].text == text
    assert not caplog.text


def test_headings_listings_and_margins_are_known(tmp_path):
    margins = r"{\header HR-22\par}{\headerf Unused\par}{\footer Page \chpgn\par}"
    path = write(tmp_path, margins * 2 + r"\s2 Fees\tab 1\par\s1 Fees\par\pard It is 5.")
    header, text = regions_of(path)
    assert header.plain.endswith("HR-22")
    assert (text.block.headings, text.plain) == (("Fees",), "It is 5.")
    assert read_documents(path)[0].meta == {"title": "Lease"}


def test_a_table_has_its_merged_and_nested_cells(tmp_path):
    nested = r"\itap2 Am\nestcell 9\nestcell{\*\nesttableprops\trowd\cellx1\cellx2\nestrow}\itap1"
    path = write(
        tmp_path,
        r"\trowd\trhdr\cellx900\cellx1800\cellx2700\intbl Town\cell Bins\cell Glass\cell\row"
        r"\trowd\clvmgf\cellx900\cellx2700 Leeds\cell Monday\cell\row"
        rf"\trowd\clvmrg\cellx900\cellx1800\cellx2700\cell Friday\cell{nested}\cell\row\pard End.",
    )
    assert list(map(line_of, regions_of(path)))[1:] == [
        "- Town: Leeds; Bins: Monday; Glass: Monday",
        "- Town: Leeds; Bins: Friday; Glass: Am: 9",
        "End.",
    ]


@pytest.mark.parametrize(
    ("body", "warning"),
    [
        (r"a{\object{\*\objclass Excel.Sheet}{\*\objdata 00}}", "embedded object (Excel.Sheet)"),
        (r"a{\f4\'81}", "code page"),
        (r"a{\field{\*\fldinst DATE}}", "no saved value"),
        (r"\ls1 a", "numbers or bullets"),
        (r"a{\*\shppict{\pict\picwgoal9000\pichgoal9000 00}}", "a picture"),
        ("a{", "its end may be missing"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, caplog, body, warning):
    read_documents(write(tmp_path, body))
    assert warning in caplog.text


def test_groups_past_the_limit_are_refused(tmp_path):
    with pytest.raises(ZoomQAError, match="over the limit"):
        read_documents(write(tmp_path, "{" * 1000))
