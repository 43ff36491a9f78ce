"""What all desks share of search. The office always loads it."""

from vieraugen.core.context import Context
from vieraugen.core.desk import Desk
from vieraugen.services.extract import Page
from vieraugen.services.mail import arrivals
from vieraugen.services.mail.mailbox import Mail
from vieraugen.services.search import index, meaning
from vieraugen.services.search.share import SearchShare


def index_mail(ctx: Context, mail: Mail) -> None:
    pages = [Page(f"{mail.author}\n{mail.text}")]
    pages += [Page(each.text, part=each.name) for each in mail.attachments]
    source = index.Source("mail", str(mail.id), mail.subject or mail.author, mail.link)
    with ctx.store.write() as db:
        index.put(ctx, db, source, pages)


desk = Desk("search", jobs={meaning.EMBED: meaning.embed_job}, shares=[SearchShare()], service=True)
arrivals.listen(desk, index_mail)
