"""The text of a file, page by page: PDF, Word, Excel, plain text, HTML, mail and scans."""

from vieraugen.services.extract.files import SUFFIXES, extract, files_in, read_file
from vieraugen.services.extract.pages import LARGEST_FILE, Extracted, Page

__all__ = ["LARGEST_FILE", "SUFFIXES", "Extracted", "Page", "extract", "files_in", "read_file"]
