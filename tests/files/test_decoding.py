import pytest

from groundplan.core.decoding import decode


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            ("name\nJosé, Zürich", name)
            for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        ("", "utf-8"),
        ("a,b\nx\0y,1\0\n", "utf-8"),
        ("café", "cp1252"),
        ("5 €; £3", "cp1252"),
        ("José,Zürich\nRenée,Málaga", "mac-roman"),
        ("imię;miasto\nPaweł;Łódź\nMałgorzata;Gdańsk", "cp1250"),
        ("имя,город\nИван,Москва", "cp1251"),
        ("名前,都市\n田中,東京", "cp932"),
    ],
)
def test_text_comes_back(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_one_damaged_byte_does_not_garble_the_rest():
    assert decode("Zürich, Köln".encode() + b"\xff") == "Zürich, Köln\ufffd"
