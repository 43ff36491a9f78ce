"""Writes the migration that a change to the tables needs, into each folder that owns one of them.

    python tools/migration.py "Add the reserve to claims"

A table declared with `info={"immutable": True}` gets triggers that refuse changes, and one with
`info={"full_text": "column"}` a full-text index. Read the result.
"""

import importlib
import sys
import tempfile
from pathlib import Path

import sqlalchemy as sa
from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from alembic.operations import ops

import vieraugen
from vieraugen.store.columns import metadata
from vieraugen.store.database import Store
from vieraugen.store.migrate import branches, migrate

PACKAGE = Path(vieraugen.__file__).parent
TEMPLATE = '''"""{message}."""

import sqlalchemy as sa
from alembic import op
{imports}
revision = "{revision}"
down_revision = {previous!r}


def upgrade() -> None:
{body}
'''


def owners() -> dict[str, Path]:
    """Each table's migrations folder: its desk's, or else the store's."""
    found = {}
    for file in sorted(PACKAGE.rglob("*.py")):
        source = file.read_text("utf-8")
        if "sa.Table(" in source:
            parts = file.relative_to(PACKAGE).with_suffix("").parts
            module = importlib.import_module(".".join(("vieraugen", *parts)))
            home = PACKAGE.joinpath(*parts[:2]) if parts[0] == "desks" else PACKAGE / "store"
            for table in vars(module).values():
                if isinstance(table, sa.Table) and f'"{table.name}",' in source:
                    found.setdefault(table.name, set()).add(home / "migrations")
    shared = PACKAGE / "store" / "migrations"
    return {name: shared if shared in homes else homes.pop() for name, homes in found.items()}


def plain_type(kind, item, context):
    """A migration must not depend on the program's own column types, which may change."""
    return kind == "type" and isinstance(item, sa.TypeDecorator) and f"sa.{item.impl!r}"


def changes(store: Store) -> list:
    """What the database lacks. Tables that the program does not declare are not its business."""

    def ours(name, kind, parents):
        if kind == "index" and name.endswith("_words"):
            return False  # full-text indexes are made in migrations alone
        return kind != "table" or name in metadata.tables

    with store.write() as db:
        context = MigrationContext.configure(db, opts={"include_name": ours})
        return produce_migrations(context, metadata).upgrade_ops.ops


def write(folder: Path, steps: list, message: str) -> None:
    earlier = branches().get(folder, [])
    revision = f"{folder.parent.name}_{len(earlier) + 1:04}"
    code = render_python_code(ops.UpgradeOps(steps), render_item=plain_type, render_as_batch=True)
    lines = [line for line in code.splitlines() if "# ###" not in line]
    frozen = [
        f'    forbid_changes("{step.table_name}")'
        for step in steps
        if isinstance(step, ops.CreateTableOp) and step.info.get("immutable")
    ]
    indexed = [
        f'    add_full_text_index("{step.table_name}", "{step.info["full_text"]}")'
        for step in steps
        if isinstance(step, ops.CreateTableOp) and "full_text" in step.info
    ]
    imports = [
        *(["from vieraugen.store.full_text import add_full_text_index\n"] if indexed else []),
        *(["from vieraugen.store.migrate import forbid_changes\n"] if frozen else []),
    ]
    folder.mkdir(exist_ok=True)
    (folder / f"{revision}.py").write_text(
        TEMPLATE.format(
            message=message,
            imports="\n" + "".join(imports) if imports else "",
            revision=revision,
            previous=earlier[-1] if earlier else None,
            body="\n".join(lines + frozen + indexed),
        ),
        "utf-8",
    )
    print(folder / f"{revision}.py")


def main(message: str) -> None:
    owner = owners()
    with tempfile.TemporaryDirectory() as scratch:
        store = Store(f"sqlite:///{scratch}/empty.db")
        migrate(store)
        steps = changes(store)
        store.close()
    for folder in sorted({owner[step.table_name] for step in steps}):
        write(folder, [step for step in steps if owner[step.table_name] == folder], message)


if __name__ == "__main__":
    main(sys.argv[1])
