"""Mail is read as a mail program shows it, with its attachments."""

import struct
from email.message import EmailMessage

import compressed_rtf
import pytest

from files import regions_of, saved, write_pdf
from zoomqa import ZoomQAError, read_documents
from zoomqa.documents.formats import mail
from zoomqa.documents.showing.excerpts import excerpts_of

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


def message(subject="Plans", text="Hello."):
    made = EmailMessage()
    made["Subject"] = subject
    made.set_content(text)
    return made


def found(path):
    """Each region, and where it is."""
    return {r.plain: r.location.removeprefix(str(path)) for r in regions_of(path)}


def test_the_headers_are_decoded(tmp_path):
    source = (
        "\ufeffReceived: by relay\r\nFrom: =?iso-8859-1?Q?Ren=E9e_O=92Hara?= <r@example.org>\r\n"
        "To: Zoë <z@example.org>,\r\n sam@example.org\r\nDate: Mon, 3 Mar 2025 09:12:00 +0100\r\n"
        "Subject: Fee =?utf-8?B?4oI=?=\r\n =?UTF-8?B?rDU=?= due\r\n\r\nPay it.\r\n"
    )
    assert excerpts_of(regions_of(saved(tmp_path / "1.eml", source))).split("\n") == [
        "## Subject: Fee €5 due",
        "From: Renée O’Hara <r@example.org>",
        "To: Zoë <z@example.org>, sam@example.org",
        "Date: Mon, 3 Mar 2025 09:12:00 +0100",
        "Pay it.",
    ]


@pytest.mark.parametrize(
    ("kind", "encoding", "body", "expected"),
    [
        ("plain; charset=iso-8859-1", "quoted-printable", b"It is =8018=\r\n0.", ["It is €180."]),
        ("plain; charset=gb2312", "base64", b"1uzpRrv5", ["朱镕基"]),
        ("plain; charset=us-ascii", "8bit", "Café.".encode(), ["Café."]),
        ("plain; charset=utf-7", "7bit", b"Pay +AKM-5.", ["Pay £5."]),
        ("plain; format=flowed; delsp=yes", "7bit", b"In Thorn \r\nbury.", ["In Thornbury."]),
        ("plain", "7bit", b"> It was\n> ten.\nNow six.", ["> It was ten.", "Now six."]),
        ("html; charset=utf-8", "8bit", "<meta charset=big5>Café<p hidden>No".encode(), ["Café"]),
    ],
)
def test_the_body_is_decoded(tmp_path, kind, encoding, body, expected):
    head = f"Content-Type: text/{kind}\r\nContent-Transfer-Encoding: {encoding}\r\n\r\n"
    assert list(found(saved(tmp_path / "a.eml", head.encode() + body))) == expected


def test_one_alternative_is_read_and_no_logo(tmp_path, caplog):
    made = message(text="Use a better program.")
    made.add_alternative("<p>Rich.</p><img src='cid:logo'>", subtype="html")
    made.get_payload()[1].add_related(PNG, "image", "png", cid="<logo>", filename="logo.png")
    assert found(saved(tmp_path / "a.eml", made.as_bytes())) == {"Rich.": ", paragraph 1"}
    (warning,) = caplog.messages
    assert warning.endswith("pictures in its body are not read (logo.png)")


def test_attachments_keep_their_structure_and_places(tmp_path, caplog):
    pdf = write_pdf(tmp_path / "r.pdf", [(50, 99, "One here.")], [(50, 300, "Two there.")])
    inner, made = message("Old plans", "We met."), message()
    inner.add_attachment("# Oars\n\nThey are **ash**.", subtype="markdown", filename="notes.md")
    made.add_attachment(pdf.read_bytes(), "application", "octet-stream", filename="rép/ort.pdf")
    made.add_attachment("Name,Fee\nДа,5", subtype="csv", charset="koi8-r", filename="fees.csv")
    made.add_attachment(b"\0\1", "application", "octet-stream", filename="tool.bin")
    made.add_attachment(b"PK\3\4\0\0", "application", "octet-stream", filename="cut.docx")
    made.add_attachment(inner)
    path = saved(tmp_path / "a.eml", made.as_bytes())
    assert found(path).items() >= {
        ("Two there.", ", attachment rép ort.pdf, page 2"),
        ("We met.", ", attachment message 5, paragraph 1"),
        ("They are ash.", ", attachment message 5, attachment notes.md:3"),
    }
    regions = regions_of(path)
    assert "### Attachment: fees.csv\nName, Fee\n- Name: Да; Fee: 5" in excerpts_of(regions)
    assert regions[-1].block.headings[-3:] == ("Subject: Old plans", "Attachment: notes.md", "Oars")
    assert "attachment tool.bin: not a kind" in caplog.text
    assert "attachment cut.docx: not a readable" in caplog.text


def test_nesting_and_size_are_bounded(tmp_path, caplog, monkeypatch):
    made = message(text="Core.")
    for _ in range(mail.MAX_NESTING + 1):
        inner, made = made, message()
        made.add_attachment(inner)
    made.add_attachment("Long. " * 20, filename="long.txt")
    monkeypatch.setattr(mail, "MAX_ATTACHED_BYTES", 100)
    assert not {"Core.", "Long."} & set(found(saved(tmp_path / "a.eml", made.as_bytes())))
    assert "levels of attachments" in caplog.text
    assert "long.txt: over the limit" in caplog.text


@pytest.mark.parametrize(
    ("rest", "warning"),
    [
        ("Content-Type: application/pkcs7-mime\n\nMIAGCSqG", "encrypted"),
        ("Content-Type: multipart/mixed; boundary=b\n\n--b\n\nHalf a", "cut short"),
    ],
)
def test_what_is_not_read_is_named(tmp_path, caplog, rest, warning):
    read_documents(saved(tmp_path / "a.eml", f"Subject: Plans\n{rest}"))
    assert warning in caplog.text


def compound_file(tree):
    """Of small streams, by MS-CFB. Each entry's next sibling is its right child."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_chain = [["Root Entry", 5, free, free, 0, 0]], bytearray(), []

    def chain(first, size, unit):
        return [*range(first + 1, first + -(-size // unit)), end]

    def add(children):
        right = free
        for name, content in children.items():
            if isinstance(content, dict):
                entry = [name, 1, right, add(content), 0, 0]
            else:
                entry = [name, 2, right, free, len(small_chain), len(content)]
                small_chain.extend(chain(len(small_chain), len(content), 64))
                small.extend(content + bytes(-len(content) % 64))
            right = len(entries)
            entries.append(entry)
        return right

    entries[0][3] = add(tree)
    table, sectors = [0xFFFFFFFD], b""

    def store(data):
        nonlocal sectors
        first = len(table)
        table.extend(chain(first, len(data), 512))
        sectors += data + bytes(-len(data) % 512)
        return first

    entries[0][4:] = store(bytes(small)), len(small)
    small_table = store(struct.pack(f"<{len(small_chain)}I", *small_chain))
    directory = store(
        b"".join(
            struct.pack("<64sHBB3I36xIQ", n.encode("utf-16-le"), 2 * len(n) + 2, k, 1, free, *rest)
            for n, k, *rest in entries
        )
    )
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x9I", 62, 3, 0xFFFE, 9, 6, 1, directory, 0, 4096, small_table, 1, end, 0, 0
    )
    listed = struct.pack(f"<{len(table)}I", *table)
    return header.ljust(512, b"\xff") + listed.ljust(512, b"\xff") + sectors


def storage(header, tags, **inner):
    """A tag is a property's id and type."""
    numbers = [struct.pack("<I4xQ", tag, v) for tag, v in tags.items() if isinstance(v, int)]
    streams = {
        f"__substg1.0_{tag:08X}": value.encode("utf-16-le") if isinstance(value, str) else value
        for tag, value in tags.items()
        if not isinstance(value, int)
    }
    within = {f"__{name}_version1.0_#00000000": value for name, value in inner.items()}
    return {"__properties_version1.0": bytes(header) + b"".join(numbers), **streams, **within}


def test_an_outlook_message_is_known_by_its_content(tmp_path):
    note = storage(8, {0x3707001F: "note.txt", 0x37010102: b"Bring oars."})
    inner = storage(
        24, {0x0037001F: "Old", 0x1000001E: b"\xc4\xe0.", 0x3FFD0003: 1251}, attach=note
    )
    tags = {
        0x0037001F: "Plans",
        0x0C1A001F: "Nora",
        0x0C1F001F: "/O=EXCHANGE/CN=NORA",
        0x5D01001F: "nora@example.org",
        0x00390040: 133854667200000000,
        0x1000001F: "Plain.",
        0x10130102: b"<p>It is \x805.",
        0x3FDE0003: 28591,
    }
    top = storage(
        32,
        tags,
        recip=storage(8, {0x3001001F: "Sam", 0x0C150003: 2}),
        attach=storage(8, {0x3001001F: "Old", 0x3701000D: inner}),
    )
    assert found(saved(tmp_path / "a.xls", compound_file(top))).items() >= {
        ("From: Nora <nora@example.org>", ""),
        ("Cc: Sam", ""),
        ("Date: Mon, 03 Mar 2025 09:12:00 GMT", ""),
        ("It is €5.", ", paragraph 1"),
        ("Да.", ", attachment Old, paragraph 1"),
        ("Bring oars.", ", attachment Old, attachment note.txt:1"),
    }


@pytest.mark.parametrize(
    "rtf",
    [
        rb"{\rtf1\ansi It is \'805.}",
        rb"{\rtf1\ansi\ansicpg1252\fromhtml1 {\fonttbl{\f0 Arial;}}{\*\htmltag64 <p>}\htmlrtf {\b "
        rb"No\htmlrtf0 It is \u8364?5.\htmlrtf }\htmlrtf0 {\*\htmltag64 <p hidden>}Nor}",
    ],
)
def test_an_outlook_body_may_be_only_rtf(tmp_path, rtf):
    top = storage(32, {0x10090102: compressed_rtf.compress(rtf)})
    assert list(found(saved(tmp_path / "a.msg", compound_file(top)))) == ["It is €5."]


@pytest.mark.parametrize(
    ("stream", "cause"), [("WordDocument", "old Word file"), ("EncryptedPackage", "a password")]
)
def test_another_compound_file_is_named(tmp_path, stream, cause):
    with pytest.raises(ZoomQAError, match=cause):
        read_documents(saved(tmp_path / "a.msg", compound_file({stream: b"x"})))
