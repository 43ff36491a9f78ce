"""A claim's fields, the names that exports give them, and how their values are shown."""

from decimal import Decimal

from vieraugen.services.tables import Field
from vieraugen.services.tables.mapping import Kind
from vieraugen.texts import Text, label, money, verbatim


def _field(name: str, kind: Kind, aliases: str, hints: str = "") -> Field:
    return Field(name, kind, tuple(aliases.split(", ")), hints=tuple(hints.split()))


FIELDS = (
    _field(
        "claim_number",
        "text",
        "Schadennummer, Schadensnummer, Schadennr, Schadensnr, claim no, claim num, claim nr, "
        "claim id, claim ref, claim reference",
        "aktenzeichen vorgang",
    ),
    _field("status", "text", "claim status, Schadenstatus, Bearbeitungsstatus", "status"),
    _field(
        "received_at",
        "moment",
        "Eingang, Eingangsdatum, eingegangen am, Meldedatum, gemeldet am, received, received date, "
        "date received, report date, reported date, date reported",
        "eingang received reported created datum",
    ),
    _field(
        "claimant_name",
        "text",
        "claimant, Anspruchsteller, Geschädigter, Versicherungsnehmer, Name, Kunde",
        "name",
    ),
    _field("claimant_email", "text", "E-Mail, Mail, E-Mail-Adresse, email address", "mail"),
    _field("claimant_phone", "text", "phone, Telefon, Telefonnummer, phone number", "phone tel"),
    _field(
        "policy_number",
        "text",
        "policy, policy no, policy num, Police, Policennummer, Versicherungsnummer, "
        "Versicherungsscheinnummer, Vertragsnummer",
    ),
    _field(
        "policy_start",
        "date",
        "Versicherungsbeginn, Vertragsbeginn, policy start date, policy bind date, inception date",
    ),
    _field(
        "license_plate",
        "text",
        "licence plate, vehicle license, vehicle plate, plate, Kennzeichen, Kfz-Kennzeichen",
    ),
    _field("vin", "text", "vehicle vin, FIN, Fahrgestellnummer"),
    _field(
        "incident_date",
        "date",
        "Schadendatum, Schadensdatum, Schadentag, Unfalldatum, loss date, date of loss",
    ),
    _field("incident_location", "text", "Schadenort, Schadensort, Unfallort, loss location"),
    _field(
        "description",
        "text",
        "Beschreibung, Schadenbeschreibung, Schadenhergang, Hergang, description short",
    ),
    _field(
        "estimated_cost",
        "amount",
        "geschätzte Kosten, Schadenhöhe, Schadenshöhe, Schadensumme, Schadenssumme, Schadenbetrag, "
        "claim amount, estimated amount",
        "amount betrag summe kosten cost incurred",
    ),
    _field("reserve", "amount", "Rückstellung, Schadenreserve, case reserve"),
    _field("paid", "amount", "gezahlt, bezahlt, ausgezahlt, amount paid, paid amount"),
    _field("severity_score", "number", "Schwere-Score"),
    _field("fraud_score", "number", "Betrugs-Score"),
    _field("assignee", "text", "Sachbearbeiter, Bearbeiter, zuständig, assigned to, adjuster"),
    _field("follow_up_on", "date", "Wiedervorlage, follow up, follow up date"),
    _field("notes", "text", "Notizen, Notiz, Bemerkung, Bemerkungen, note, comments"),
)
KINDS = {field.name: field.kind for field in FIELDS}


def title(field: str) -> Text:
    return label(f"field.{field}", field)


def shown(value: object) -> Text:
    if isinstance(value, Decimal):
        return money(value)
    if isinstance(value, float):
        return verbatim(Decimal(repr(value)).normalize())
    return verbatim(value)
