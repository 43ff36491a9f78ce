"""The audit log: a hash chain of who did what, to which record, and when."""

from vieraugen.core.audit.chain import Checkpoint, Verdict, checkpoint, verify
from vieraugen.core.audit.log import ERASED, contents, entries, erase, last_seq, record, record_all
from vieraugen.core.audit.reading import Entry, Filter, find, history

__all__ = [
    "ERASED",
    "Checkpoint",
    "Entry",
    "Filter",
    "Verdict",
    "checkpoint",
    "contents",
    "entries",
    "erase",
    "find",
    "history",
    "last_seq",
    "record",
    "record_all",
    "verify",
]
