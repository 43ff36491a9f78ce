"""Imported once by the process that `processes` forks from: it issues an invoice to warm up."""

import gc
import multiprocessing
import os
import tempfile
from types import SimpleNamespace
from unittest import mock

import pytest  # noqa: F401
import typst  # noqa: F401

import vieraugen.assistant.graph  # noqa: F401
from tests.support import firm
from vieraugen import Office, desks
from vieraugen.__main__ import build
from vieraugen.desks.invoicing.output import files, letter
from vieraugen.desks.invoicing.rules import check
from vieraugen.models import loop
from vieraugen.services.mail.servers import smtp  # noqa: F401

build()
desks.parts("pages")
with (
    # Typst starts threads, for which a fork would wait for ever. So it runs elsewhere this once.
    multiprocessing.get_context("fork").Pool(1) as aside,
    mock.patch.object(
        files, "letter", SimpleNamespace(render=lambda *given: aside.apply(letter.render, given))
    ),
    mock.patch.dict(os.environ, VIERAUGEN_DATABASE_URL=""),
    tempfile.TemporaryDirectory() as home,
    Office.open(home) as office,
):
    firm.set_up(office)
    office.proposals.approve(office.proposals.create("invoice.issue", firm.DRAFT).id, revision=1)
# Nor may a fork share the child process, or count on the background loop's thread.
check.SHARED_SAXON.child.close()
loop._loop = None
# Or each fork's first collection would copy all of this memory.
gc.freeze()
