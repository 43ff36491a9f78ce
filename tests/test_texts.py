import re
import string
import tomllib
from collections import Counter
from pathlib import Path

import vieraugen
from vieraugen.texts import catalog

PACKAGE = Path(vieraugen.__file__).parent
NAMED_KEY = re.compile(
    r"""\b(?:say|t|BadInput|NotFound|Refused|ModelError|Link)\(\s*["']([\w.-]+)["']\s*[,)]"""
)
NAMED_RULE = re.compile(r"""Finding\.(?:error|warning|info)\(\s*"([\w.-]+)"\s*[,)]""")


def test_no_key_has_two_wordings():
    files = PACKAGE.rglob("texts.toml")
    keys = Counter(key for file in files for key in tomllib.loads(file.read_text("utf-8")))
    assert [key for key, count in keys.items() if count > 1] == []


def test_the_catalog_reads_each_entry_as_toml_does():
    files = [tomllib.loads(file.read_text("utf-8")) for file in PACKAGE.rglob("texts.toml")]
    whole = {key: wording for file in files for key, wording in file.items()}
    assert {key: vars(text) for key, text in catalog().items()} == whole


def test_both_languages_take_the_same_values():
    def values(wording):
        return {name for _, name, _, _ in string.Formatter().parse(wording) if name}

    assert [key for key, text in catalog().items() if values(text.de) != values(text.en)] == []


def test_every_key_in_the_code_has_a_wording():
    files = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.html")]
    source = "\n".join(file.read_text("utf-8") for file in files)
    used = {*NAMED_KEY.findall(source), *(f"finding.{r}" for r in NAMED_RULE.findall(source))}
    assert used - set(catalog()) - {"key"} == set()


def test_every_action_tool_and_section_has_a_title(ctx):
    wanted = [
        *(f"action.{name}" for name in ctx.registry.actions),
        *(f"status.{name}" for name in ctx.registry.tools),
        *(f"settings.{name}" for name in ctx.registry.preferences),
        *(key for desk in ctx.registry.desks for key in desk.suggestions),
    ]
    assert set(wanted) - set(catalog()) == set()


def test_no_two_templates_have_one_name():
    names = Counter(file.name for file in PACKAGE.rglob("templates/*.html"))
    assert [name for name, count in names.items() if count > 1] == []
