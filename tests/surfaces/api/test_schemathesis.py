"""Schemathesis sends what the OpenAPI document allows, and what it does not."""

import subprocess
import sys

import pytest

from tests.support.browser import app_for, serving
from tests.support.people import api_token
from tests.support.postgres import on_both_databases, on_sqlite

# Desks refuse much that a schema allows, such as an unknown customer. And like the commands, the
# API reads "2" as a number.
_LEFT_OUT = "positive_data_acceptance,negative_data_rejection"


@pytest.fixture(autouse=True)
def unthrottled(isolated, monkeypatch):
    monkeypatch.setenv("VIERAUGEN_REQUESTS_PER_MINUTE", "1000000")


def fuzz(ctx, folder, *options):
    with serving(app_for(ctx)) as address:
        command = [
            *(sys.executable, "-m", "schemathesis.cli", "run", f"{address}/api/v1/openapi.json"),
            *("--header", f"Authorization: Bearer {api_token(ctx)}", "--seed=1", "--no-color"),
            *("--checks=all", f"--exclude-checks={_LEFT_OUT}", "--request-timeout=120"),
            *("--generation-database=none", "--suppress-health-check=all", "--warnings=off"),
            "--max-response-time=120",
            *options,
        ]
        ran = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr


@on_sqlite
def test_answers_keep_to_the_openapi_document(demo, tmp_path):
    fuzz(demo, tmp_path, "--phases=fuzzing", "--max-examples=1")


@pytest.mark.soak
@on_both_databases
def test_answers_keep_to_the_openapi_document_at_length(demo, tmp_path):
    fuzz(demo, tmp_path, "--phases=coverage,fuzzing", "--max-examples=40")
