"""What a document says of its own title, version, date and status."""

import docx
import pytest

from files import write_pdf
from zoomqa import Document, read_documents
from zoomqa.documents.editions.reading import edition_of
from zoomqa.documents.splitting.passage import Passage

RULE = "\n\n## Meals\n\nThe meal allowance is $40 a day."
REVISIONS = (
    "| Version | Date | Status |\n|-|-|-|\n"
    "| 0.9 | 2021-01-05 | Draft |\n| 1.10 | 2024-02-01 | Approved |\n| 1.9 | 2023-06-01 | Old |"
)


def said(document):
    edition = edition_of(Passage.whole(document))
    return " ".join(filter(None, [edition.version, edition.date, edition.status]))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Version 2.1 | Effective: 1 March 2024 | Next review: 1 March 2099", "2.1 2024-03-01"),
        ("**Version:** 3\n**Status:** Draft\n**Date:** 5 May 2024", "3 2024-05-05 draft"),
        ("Issued 3 January 2024, effective from 1 April 2024", "2024-04-01"),
        ("Last updated: June 2023", "2023-06"),
        ("Rev. B", "B"),
        ("SUPERSEDED", "superseded"),
        ("OBSOLETE - DO NOT USE", "superseded"),
        ("> **Note:** This policy has been replaced by version 3 of 1 May 2024.", "superseded"),
        ("This document is no longer in force.", "superseded"),
        ("Superseded by: n/a", ""),
        ("This policy replaces version 1, dated 1 March 2020.", ""),
        ("Version 2. Supersedes the policy of 1 March 2020. Effective 2023-01-01.", "2 2023-01-01"),
        ("This policy takes effect on 1 January 2099.", "2099-01-01 upcoming"),
        ("Valid from 1 January 2020 to 31 December 2021", "2020-01-01 expired"),
        ("This policy will be superseded on 1 January 2099.", ""),
        ("| Status | Archived |\n|-|-|\n| Version | 4 |", "4 archived"),
        (REVISIONS, "1.10 2024-02-01"),
        ("| Item | Date | Status |\n|-|-|-|\n| Van | 2021-01-05 | Obsolete |", ""),
        ("From 1 May 2020 taxis need a receipt. Do not use on-board wifi.", ""),
        ("Backup: a second card. This card is replaced by a new one.", ""),
        ("This guide covers Concur version 3.", ""),
    ],
)
def test_first_lines(lines, expected):
    assert said(Document("a.md", f"# Travel policy\n\n{lines}{RULE}")) == expected


@pytest.mark.parametrize(
    ("path", "title", "expected"),
    [
        ("a.md", "Travel policy 2022 (superseded)", "2022 superseded"),
        ("a.md", "DRAFT Travel policy, 2nd edition", "2 draft"),
        ("a.md", "Travel policy 2025 (replaces v1 of 2022)", "2025"),
        ("Travel_Policy_v1_2_OLD.md", "Travel policy", "1.2 superseded"),
        ("travel-2024-03-01.md", "Travel policy", "2024-03-01"),
        ("hr/Old versions/2021/travel.md", "Travel policy", "2021 superseded"),
        ("hr\\_archive\\travel.md", "Travel policy", "archived"),
        ("Old Street/old-town-lease.md", "Old Town lease", ""),
        ("/mnt/archive/hr/policies/a.md", "Draft beer prices", ""),
        ("TravelPolicy2024.md", "Travel policy", "2024"),
        ("a.md", "Budget 2099", "2099"),
    ],
)
def test_titles_and_paths(path, title, expected):
    assert said(Document(path, f"# {title}{RULE}")) == expected


@pytest.mark.parametrize(
    ("path", "text", "title"),
    [
        ("a.txt", "Travel policy\nVersion 2\n\nMeals are paid.", "Travel policy"),
        ("a.txt", "DRAFT\n\nTravel Policy\n\nMeals are paid.", "Travel Policy"),
        ("a.md", '---\ntitle: "Travel policy"\ntags:\n- hr\n---\nMeals are paid.', "Travel policy"),
        ("travel_rules.txt", "Meals are paid.", "travel rules"),
        ("plaits.md", "# Installation\n\nPlug it in.\n\n# Use\n\nTurn it on.", "plaits"),
        ("1", "Meals are paid.", ""),
    ],
)
def test_the_title_is_the_documents_own_or_else_its_files(path, text, title):
    assert edition_of(Passage.whole(Document(path, text))).title == title


def test_a_word_files_margin_and_a_pdfs_first_lines(tmp_path):
    word = docx.Document()
    word.sections[0].footer.paragraphs[0].text = "Version 3 – superseded"
    word.add_heading("Travel policy", 0)
    word.add_paragraph("Effective date: 1 March 2021")
    word.save(tmp_path / "a.docx")
    lines = [
        (50, 60, "Travel policy", 20),
        (50, 100, "Version 4"),
        (50, 114, "Effective 2 May 2024"),
    ]
    write_pdf(tmp_path / "b.pdf", [*lines, (50, 160, "The meal allowance is $40 a day.")])
    labels = [edition_of(Passage.whole(each)).label for each in read_documents(tmp_path)]
    assert labels == [
        "Travel policy (version 3, 2021-03-01, superseded)",
        "Travel policy (version 4, 2024-05-02)",
    ]
