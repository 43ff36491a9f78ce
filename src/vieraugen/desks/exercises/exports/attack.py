"""The attacker's steps for MITRE's tools: an ATT&CK Navigator layer, and an Attack Flow."""

from collections import defaultdict
from datetime import UTC, datetime
from uuid import NAMESPACE_URL, UUID, uuid5

from vieraugen.desks.exercises.dora.assessment import story_time
from vieraugen.desks.exercises.estate import Estate
from vieraugen.desks.exercises.injects import Inject
from vieraugen.desks.exercises.records import Exercise
from vieraugen.errors import Refused
from vieraugen.texts import say

Json = dict[str, object]
# The ids and the date are those of the extension, as Attack Flow 2.0.0 publishes it.
_EXTENSION = "extension-definition--fb9c968a-745b-4ade-9b25-c324172197f4"
_PUBLISHER = "identity--d673f8cb-c168-42da-8ed4-0cb26725f86c"
_PUBLISHED = {
    "spec_version": "2.1",
    "created": "2022-08-02T19:34:35.143Z",
    "modified": "2022-08-02T19:34:35.143Z",
    "created_by_ref": _PUBLISHER,
}
_DEFINITIONS: list[Json] = [
    {
        "type": "extension-definition",
        "id": _EXTENSION,
        **_PUBLISHED,
        "name": "Attack Flow",
        "schema": "https://center-for-threat-informed-defense.github.io/attack-flow/stix/attack-flow-schema-2.0.0.json",
        "version": "2.0.0",
        "extension_types": ["new-sdo"],
    },
    {
        "type": "identity",
        "id": _PUBLISHER,
        **_PUBLISHED,
        "name": "MITRE Center for Threat-Informed Defense",
        "identity_class": "organization",
    },
]


def navigator_layer(exercise: Exercise) -> Json:
    """Layer format 4.5. A technique's score is the number of injects that use it."""
    uses: dict[str, list[str]] = defaultdict(list)
    for inject in _attacks(exercise):
        uses[str(inject.mitre_id)].append(f"{inject.inject_id} {inject.time_offset} {inject.title}")
    parents = {technique.partition(".")[0] for technique in uses if "." in technique}
    techniques = []
    for technique in sorted(uses.keys() | parents):
        entry: Json = {"techniqueID": technique, "showSubtechniques": technique in parents}
        if technique in uses:
            entry |= {"score": len(uses[technique]), "comment": "\n".join(uses[technique])}
        techniques.append(entry)
    return {
        **_marked(exercise),
        "versions": {"navigator": "5.1.0", "layer": "4.5"},
        "domain": "enterprise-attack",
        "techniques": techniques,
        "gradient": {
            "colors": ["#ffffff", "#6fbcd8"],
            "minValue": 0,
            "maxValue": max(map(len, uses.values()), default=1),
        },
    }


def attack_flow(exercise: Exercise, estate: Estate, now: datetime) -> Json:
    """A STIX 2.1 bundle: the actions in the order of the story, each with the assets it strikes."""
    attacks = _attacks(exercise)
    if not attacks:
        raise Refused("exercise_export.no_attack")

    def id_of(kind: str, name: str) -> str:
        # STIX asks for version 4; derived from the content, so that a new export keeps the ids.
        seed = f"{exercise.id} {exercise.starts_at} {exercise.title} {kind} {name}"
        return f"{kind}--{UUID(bytes=uuid5(NAMESPACE_URL, seed).bytes, version=4)}"

    def stix(kind: str, key: str, **properties: object) -> Json:
        return {
            "type": kind,
            "spec_version": "2.1",
            "id": id_of(kind, key),
            "created": _timestamp(now),
            "modified": _timestamp(now),
            "labels": ["exercise"],
            "extensions": {_EXTENSION: {"extension_type": "new-sdo"}},
            # STIX forbids empty lists.
            **{name: value for name, value in properties.items() if value},
        }

    chain = [id_of("attack-action", inject.inject_id) for inject in attacks]
    actions = [
        stix(
            "attack-action",
            inject.inject_id,
            name=inject.title or inject.mitre_id,
            technique_id=inject.mitre_id,
            description=inject.content,
            execution_start=_timestamp(story_time(exercise.starts_at, inject.minute)),
            asset_refs=[id_of("attack-asset", asset) for asset in inject.assets],
            effect_refs=chain[number : number + 1],
        )
        for number, inject in enumerate(attacks, 1)
    ]
    assets = [
        stix("attack-asset", asset, name=estate[asset].label if asset in estate else asset)
        for asset in dict.fromkeys(asset for inject in attacks for asset in inject.assets)
    ]
    flow = stix("attack-flow", "", **_marked(exercise), scope="other", start_refs=chain[:1])
    objects = [*_DEFINITIONS, flow, *actions, *assets]
    return {"type": "bundle", "id": id_of("bundle", ""), "objects": objects}


def _attacks(exercise: Exercise) -> list[Inject]:
    return [i for i in exercise.injects if i.mitre_id and not i.reserve and i.status != "rejected"]


def _marked(exercise: Exercise) -> dict[str, str]:
    language = exercise.order.language
    return {
        "name": f"{say('exercise_word.exercise')(language)}: {exercise.title}",
        "description": say("exercise_export.mark")(language),
    }


def _timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
