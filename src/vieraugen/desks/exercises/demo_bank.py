"""An invented bank, for trying the desk before one's own assets are in."""

from decimal import Decimal

from vieraugen.desks.exercises.estate import Asset, Criticality, Kind
from vieraugen.desks.exercises.profile import Profile, Service
from vieraugen.texts import Language, say

# id: kind, criticality, business function, what it depends on
_ASSETS: dict[str, tuple[Kind, Criticality, str, str]] = {
    "FW-EDGE-01": ("firewall", "high", "", ""),
    "FW-EDGE-02": ("firewall", "high", "", ""),
    "VPN-GW-01": ("network", "medium", "", "FW-EDGE-01 SRV-DC-01"),
    "SRV-DC-01": ("directory", "critical", "", ""),
    "SRV-DC-02": ("directory", "critical", "", ""),
    "SRV-MAIL-01": ("mailserver", "medium", "", "SRV-DC-01 FW-EDGE-01"),
    "SRV-FILE-01": ("storage", "medium", "lending", "SRV-DC-01"),
    "SAN-01": ("storage", "critical", "", ""),
    "DB-CORE-01": ("database", "critical", "", "SAN-01"),
    "APP-CORE-01": ("application", "critical", "accounts", "DB-CORE-01 SRV-DC-01"),
    "APP-PAY-01": ("payment_system", "critical", "payments", "APP-CORE-01"),
    "APP-SWIFT-01": ("payment_system", "high", "payments", "APP-CORE-01 FW-EDGE-01"),
    "WEB-BANK-01": ("website", "critical", "online", "APP-CORE-01 FW-EDGE-01 EXT-CLOUD-01"),
    "API-MOBILE-01": ("website", "high", "online", "APP-CORE-01 FW-EDGE-01 EXT-CLOUD-01"),
    "DB-CRM-01": ("database", "high", "", "SAN-01"),
    "APP-LOAN-01": ("application", "high", "lending", "DB-CRM-01 SRV-DC-01"),
    "SRV-BACKUP-01": ("backup", "high", "", ""),
    "SIEM-01": ("monitoring", "medium", "", ""),
    "WS-FIN-07": ("workstation", "low", "", "SRV-DC-01"),
    "WS-HR-03": ("workstation", "low", "", "SRV-DC-01"),
    "WS-ADM-02": ("workstation", "medium", "", "SRV-DC-01"),
    "EXT-CLOUD-01": ("provider", "critical", "", ""),
    "EXT-CARD-01": ("provider", "critical", "cards", ""),
}
_PARTNERS = {"FW-EDGE-01": ("FW-EDGE-02",), "SRV-DC-01": ("SRV-DC-02",)}
_EXPOSED = {"FW-EDGE-01", "FW-EDGE-02", "VPN-GW-01", "SRV-MAIL-01", "WEB-BANK-01", "API-MOBILE-01"}
_PERSONAL_DATA = {"DB-CORE-01", "DB-CRM-01", "SRV-FILE-01"}
# business function: critical, clients, transactions a day, cost of an hour's outage
_SERVICES = {
    "accounts": (True, 240_000, 310_000, 18_000),
    "payments": (True, 210_000, 180_000, 25_000),
    "online": (True, 150_000, 95_000, 9_000),
    "cards": (True, 170_000, 120_000, 12_000),
    "lending": (False, 22_000, 300, 2_000),
}


def assets(language: Language) -> list[Asset]:
    return [
        Asset(
            id=asset,
            name=say(f"demo_bank.{asset}")(language),
            kind=kind,
            criticality=criticality,
            functions=(say(f"demo_bank.{function}")(language),) if function else (),
            depends_on=tuple(needs.split()),
            redundant_with=_PARTNERS.get(asset, ()),
            exposed=asset in _EXPOSED,
            personal_data=asset in _PERSONAL_DATA,
        )
        for asset, (kind, criticality, function, needs) in _ASSETS.items()
    ]


def profile(language: Language) -> Profile:
    services = tuple(
        Service(
            name=say(f"demo_bank.{name}")(language),
            critical=critical,
            clients=clients,
            daily_transactions=transactions,
            hourly_cost=Decimal(cost),
        )
        for name, (critical, clients, transactions, cost) in _SERVICES.items()
    )
    return Profile(
        firm=say("demo_bank.firm")(language),
        entity="credit_institution",
        supervisor="BaFin",
        home_state="DE",
        member_states=2,
        clients=240_000,
        services=services,
    )
