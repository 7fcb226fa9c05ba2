import base64
import io
from email.message import EmailMessage

import pptx
import pytest

from groundplan.core.errors import SourceError
from groundplan.sources.documents.readers.mail import MAX_ATTACHMENTS, MAX_FORWARDS, read


def mail(body="Rates rise in May.", subject="Rates", **options):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "Büro <office@example.org>", "staff@example.org", subject
    message["Date"] = "Mon, 03 Mar 2025 09:00:00 +0100"
    message.set_content(body, **options)
    return message


def attach(message, name, data):
    message.add_attachment(data, "application", "octet-stream", filename=name)


def after_envelope(message):
    return [(block.place.part, block.text) for block in read(bytes(message), "a.eml").blocks[1:]]


@pytest.mark.parametrize("charset", ["utf-8", "koi8-r", "iso-2022-jp"])
@pytest.mark.parametrize("cte", ["base64", "quoted-printable", "8bit"])
def test_envelope_and_body(charset, cte):
    reading = read(bytes(mail("Цены растут.", "Größe", charset=charset, cte=cte)), "a.eml")
    assert reading.title == "Größe"
    assert [(block.text, block.place.lines) for block in reading.blocks] == [
        ("From: Büro <office@example.org>\nTo: staff@example.org\nDate: Mon, 03 Mar 2025 09:00:00 +0100", None),
        ("Цены растут.", None),
    ]


@pytest.mark.parametrize("charset", ["us-ascii", "iso-8859-1", "unheard-of"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_wrong_labels_and_malformed_headers(charset, encoding):
    raw = f'From: "a <\nSubject: Café\nContent-Type: text/plain; charset={charset}\n\nThe café’s open.'
    reading = read(raw.encode(encoding), "a.eml")
    assert (reading.title, reading.blocks[1].text) == ("Café", "The café’s open.")


@pytest.mark.parametrize(("plain", "expected"), [("Plain.", "Plain."), (" ", "Rich.")])
def test_one_form_of_the_body(plain, expected):
    message = mail(plain)
    message.add_alternative("<p>Rich.</p>", subtype="html")
    message.get_payload()[1].add_related(b"", "image", "png", cid="<logo>")
    assert after_envelope(message) == [("", expected)]
    assert not read(bytes(message), "a.eml").notices


def test_attachments_are_read_or_named():
    deck, file, message = pptx.Presentation(), io.BytesIO(), mail()
    deck.slides.add_slide(deck.slide_layouts[0]).shapes.title.text = "Plan"
    deck.save(file)
    attach(message, "broken.docx", b"nonsense")
    attach(message, "plan.pptx", file.getvalue())
    attach(message, "tool.exe", b"MZ")
    attach(message, "fees.csv", b"item,fee\ntea,2")
    assert after_envelope(message)[1:] == [
        ("attachment plan.pptx, slide 1", ""),
        ("attachment plan.pptx, slide 1", "Plan"),
        ("attachment fees.csv", ""),
        ("attachment fees.csv", "item,fee\ntea,2"),
    ]
    broken, tool = read(bytes(message), "a.eml").notices
    assert broken.startswith("The attachment broken.docx was not read. It is corrupt")
    assert "tool.exe" in tool


def test_forwarded_message():
    inner, outer = mail("Agreed.", "Offer"), mail()
    attach(inner, "terms.txt", b"Net 30.")
    outer.add_attachment(inner)
    found = after_envelope(outer)
    assert ("attachment Offer", "Agreed.") in found
    assert found[-1] == ("attachment Offer, attachment terms.txt", "Net 30.")


def test_forwarded_message_in_base64():
    head = b"Subject: Fwd\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    assert read(head + base64.encodebytes(bytes(mail())), "a.eml").blocks[-1].text == "Rates rise in May."


def test_limits():
    message = mail()
    for _ in range(MAX_FORWARDS + 1):
        inner, message = message, mail()
        attach(message, "earlier.eml", bytes(inner))
    assert f"more than {MAX_FORWARDS} deep" in read(bytes(message), "a.eml").notices[0]
    message = mail()
    for n in range(MAX_ATTACHMENTS + 2):
        attach(message, f"{n}.txt", b"Text.")
    assert read(bytes(message), "a.eml").notices == ["Only the first 50 attachments were read, which leaves out 2."]


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b"", "empty"), (b"Just words.", "not an email"), (b"Content-Type: application/pkcs7-mime\n\nAA", "encrypted")],
)
def test_refusals(data, cause):
    with pytest.raises(SourceError, match=cause):
        read(data, "a.eml")
