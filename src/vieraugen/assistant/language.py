"""Which of the two languages to answer in."""

import re

from vieraugen.texts import Language

# Requests are too short for letter statistics; their commonest words tell the languages apart.
_COMMON: dict[Language, str] = {
    "de": "der die das den dem des ein eine einen einer und oder nicht ist sind hat haben wir uns "
    "ich mir mich mein unser wie wer wo wann welche welcher viele viel von vom zu zum zur je pro "
    "mit ohne auf aus im nach bei seit ab bis nur noch alle aller bitte danke hallo guten zeig "
    "zeige mach schreib schreibe erstelle gib kannst du sie es ja nein letzten letzte neuesten "
    "rechnung rechnungen angebot kunde kunden summe anzahl schaden umsatz tage stunden offene",
    "en": "the a and or not is are has have we us our i me my how what who where when which many "
    "much of to for from with without on at by since only all please thanks hello show make "
    "write create give can you it yes no last latest newest list bill invoice invoices offer "
    "customer customers total sum number count revenue days hours open each change",
}
_WORDS = {language: set(words.split()) for language, words in _COMMON.items()}


def language_of(text: str, otherwise: Language) -> Language:
    words = re.findall(r"[^\W\d]+", text.lower())
    german = sum(word in _WORDS["de"] for word in words)
    german += sum(1 for word in re.findall(r"\b[a-zäöü]+", text) if set(word) & set("äöüß"))
    english = sum(word in _WORDS["en"] for word in words)
    return otherwise if german == english else "de" if german > english else "en"
