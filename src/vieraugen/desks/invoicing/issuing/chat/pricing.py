"""A new article, or a new price for one."""

from vieraugen.core.blocks import Question
from vieraugen.core.cards import Origin
from vieraugen.core.tools import Outcome, Tool, announce
from vieraugen.core.turn import Turn
from vieraugen.desks.invoicing import amounts, articles
from vieraugen.desks.invoicing.company import Company
from vieraugen.desks.invoicing.drafting.tools import documents_named
from vieraugen.desks.invoicing.drafting.wording import Wording
from vieraugen.desks.invoicing.issuing.chat import reading
from vieraugen.models import Prompt
from vieraugen.models.schemas import BOOLEAN, one_of, record, words
from vieraugen.services import contacts
from vieraugen.services.figures import find_figures
from vieraugen.texts import say


class SaveArticleTool(Tool):
    name = "save_article"
    agent = "crm_agent"
    description = "Add an article to our price list, or change its price."
    requests = (
        "Neuer Artikel: Anfahrt, 35 €",
        "put Backup Check on the price list, 90 euros",
    )

    def prompts(self) -> list[Prompt]:
        return [reading.prompt_for(self, "article")]

    async def use(self, turn: Turn) -> Outcome:
        customer = await turn.read(lambda db: contacts.only_mention(db, turn.request))
        wording = Wording(turn.request, turn.ctx.language, turn.ctx.today())
        sold = any(quantity.unit and quantity.value > 1 for quantity in wording.quantities.values())
        if customer and (named := documents_named(turn.request) or ["draft_invoice"] * sold):
            return Outcome(instead=named[0])
        figures = find_figures(turn.request, turn.ctx.language)
        values = {figure.written: figure.value for figure in figures}
        offered = {
            "price": one_of(f.written for f in figures if f.written in wording.prices),
            "unit": words(20),
            "vat_rate": one_of(f.written for f in figures if f.percent),
            "includes_vat": BOOLEAN,
        }
        said = await reading.read(turn, self.prompts()[0], record({"name": words(120)}, offered))
        if "name" not in said or "price" not in said:
            return Outcome([Question(say("article.name_and_price"))], said)
        known = await turn.read(lambda db: articles.find(db, said["name"]))
        draft = known.model_dump(exclude_none=True) if known else {"name": said["name"]}
        draft["unit_price"] = values[said["price"]]
        if "unit" in said:
            draft["unit"] = said["unit"]
        if "vat_rate" in said:
            draft["vat_rate"] = values[said["vat_rate"]]
        company = await turn.read(Company.load)
        if said.get("includes_vat") and company.vat_case == "standard":
            rate = draft.get("vat_rate", company.vat_rate)
            draft["unit_price"] = amounts.net_price(draft["unit_price"], rate)
        return Outcome(announce(await turn.propose("article.save", draft, Origin())), said)
