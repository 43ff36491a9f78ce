"""How the firm reminds, and what its tax adviser has told it."""

from typing import Annotated, Literal

from pydantic import Field

from vieraugen.core.preferences import Preferences

Days = Annotated[int, Field(ge=1, le=90)]
Account = Annotated[int, Field(ge=1, le=99_999_999)]


class ReminderSettings(Preferences):
    key = "reminders"

    remind_after_days: Days = 3
    remind_every_days: Days = 14
    days_to_pay: Days = 7


class DatevSettings(Preferences):
    """An account that is left empty is the chart's usual one."""

    key = "datev"

    adviser_number: Annotated[int, Field(ge=1001, le=9_999_999)] | None = None
    client_number: Annotated[int, Field(ge=1, le=99_999)] | None = None
    chart: Literal["SKR03", "SKR04"] = "SKR03"
    fiscal_year_month: Annotated[int, Field(ge=1, le=12)] = 1
    account_length: Annotated[int, Field(ge=4, le=8)] = 4
    bank_account: Account | None = None
    revenue_account_19: Account | None = None
    revenue_account_7: Account | None = None
    revenue_account_exempt: Account | None = None
