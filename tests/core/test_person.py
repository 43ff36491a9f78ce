import unicodedata

import pytest
import sqlalchemy as sa

from vieraugen.core.person import Person

PERSON = Person(("Jörg Weiß",), ("j.weiss@post.example",), ("Birkenweg 7",))


@pytest.mark.parametrize(
    "text",
    [
        "Herr Jörg\nWeiß schreibt",
        "WEISS, JOERG",
        "joerg_weiss.pdf",
        unicodedata.normalize("NFD", "Jörg Weiß"),
        "<J.Weiss@post.example>.",
    ],
)
def test_a_person_is_found_however_they_are_written(text):
    with sa.create_engine("sqlite://", poolclass=sa.NullPool).connect() as db:
        assert db.scalar(sa.select(PERSON.perhaps_in(sa.literal(text))))
    assert PERSON.named_in({"notes": [text]})


@pytest.mark.parametrize(
    "text",
    [
        "Jörg Weißmann",
        "Jörg Weiß-Berger",
        "Hans-Jörg Weiß",
        "Frau Weiß, Birkenweg 7",
        "aj.weiss@post.example",
        "j.weiss@post.example.org",
    ],
)
def test_others_are_not_taken_for_the_person(text):
    assert not PERSON.named_in(text)


def test_striking_takes_the_details_too():
    struck = PERSON.struck_from({"a": ["Jörg Weiß, Birkenweg 7. Herr Weiß sah es.", 3]})
    assert struck == {"a": ["[…], […]. Herr […] sah es.", 3]}
