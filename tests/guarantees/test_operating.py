"""Metrics, logs, production settings and life behind a proxy."""

import json
import logging
import os
import secrets
import subprocess
import sys
from collections import defaultdict
from dataclasses import fields

import pytest
from django.utils import timezone
from ninja.openapi.schema import OpenAPISchema
from prometheus_client.parser import text_string_to_metric_families
from redis import RedisError

from personas.models import Usage
from samepage.accounts.throttle import address
from samepage.api.routers import api as product
from samepage.monitoring import logs
from samepage.options import SiteOptions as Options
from samepage_core.rates import Rate
from tests.samepage_core.test_redaction import KEYS


def test_metrics_need_the_token_or_an_admin(client, settings, owner, make_user):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 401
    settings.SAMEPAGE = settings.SAMEPAGE | {"METRICS_TOKEN": "open sesame"}
    assert client.get("/metrics", headers={"Authorization": "Bearer open"}).status_code == 401
    assert client.get("/metrics", headers={"Authorization": "Bearer open sesame"}).status_code == 200
    for user, status in [(owner, 401), (make_user(is_superuser=True), 200)]:
        client.force_login(user)
        assert client.get("/metrics").status_code == status


def test_metrics_follow_what_users_do(client, owner, make_user, open_tab, api):
    client.force_login(make_user(is_superuser=True))

    def read():
        families = text_string_to_metric_families(client.get("/metrics").text)
        return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}

    before = read()
    open_tab(owner, '{% widget "basket" %}').click("Remove Cable")
    api(owner).post("/api/search", json={"query": "editor"}).raise_for_status()
    model, day = secrets.token_hex(4), timezone.now().date()
    Usage.objects.create(user=owner, day=day, provider="openai", model=model, input_tokens=7, output_tokens=3)
    after = read()
    assert after["samepage_sockets",] >= 1
    assert after["samepage_event_seconds_count",] == before["samepage_event_seconds_count",] + 1
    assert after["samepage_model_tokens_today", "input", model, "openai"] == 7
    assert after["samepage_up", "worker"] == 1
    names = {name.removeprefix("samepage_") for name, *_ in after}
    assert names >= {"inbox_depth", "embedding_lag_seconds", "search_stage_seconds"}


def record(error, message):
    return logging.LogRecord("app", logging.ERROR, "", 0, message, (), (type(error), error, None))


@pytest.mark.parametrize("formatter", [logs.Text, logs.Json])
def test_a_log_line_holds_no_key_or_sign_in_link(formatter):
    line = formatter().format(record(ValueError(KEYS[0]), f"At /accounts/link/abc123/ with {KEYS[1]}"))
    assert "ValueError" in line
    assert not [secret for secret in (*KEYS, "abc123") if secret in line]


def test_an_outage_is_one_line_of_json_without_a_traceback():
    line = json.loads(logs.Json().format(record(RedisError("Gone"), "Failed\nagain")))
    assert (line["level"], line["message"]) == ("ERROR", "Failed\nagain (RedisError)")
    assert "traceback" not in line


def test_production_settings_pass_the_deployment_check(tmp_path, pytestconfig):
    production = {"SAMEPAGE_SITE_URL": "https://samepage.example.org", "SAMEPAGE_HOME": str(tmp_path)}
    environment = os.environ | production | {"DJANGO_SETTINGS_MODULE": "config.settings"}
    command = [sys.executable, pytestconfig.rootpath / "manage.py", "check", "--deploy"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert "no issues (0 silenced)" in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("proxies", "forwarded", "expected"),
    [
        (0, "made-up", "127.0.0.1"),
        (1, "made-up, real", "real"),
        (2, "x, real, edge", "real"),
        (1, "", "127.0.0.1"),
    ],
)
def test_only_our_own_proxies_are_believed_about_an_address(rf, settings, proxies, forwarded, expected):
    settings.SAMEPAGE = settings.SAMEPAGE | {"PROXY_COUNT": proxies}
    assert address(rf.get("/", headers={"X-Forwarded-For": forwarded})) == expected


def test_web_processes_share_a_users_request_limit(owner, stranger):
    processes = [Rate("requests", 60), Rate("requests", 60)]
    admitted = next(number for number in range(600) if processes[number % 2].use(owner.pk, 300))
    assert 300 <= admitted <= 306
    assert not processes[0].use(stranger.pk, 300)


def test_an_unknown_api_path_is_answered_in_json(client):
    for reply in (client.get("/api/"), client.get("/api/nothing/here"), client.post("/api/notes/x/export")):
        assert (reply.status_code, reply.json()["detail"]) == (
            404,
            "The API has no such path. See /api/docs.",
        )


def test_every_limit_is_in_the_table(pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "settings.md").read_text()
    assert not [f.name for f in fields(Options) if f.name.startswith("MAX_") and f"`{f.name}`" not in page]


def test_no_two_schemas_of_the_api_share_a_name(monkeypatch):
    """The OpenAPI document would describe one of them with the other's fields."""
    shapes, add = defaultdict(set), OpenAPISchema.add_schema_definitions

    def note(self, definitions):
        for name, definition in definitions.items():
            shapes[name].add(frozenset(definition.get("properties", ())))
        add(self, definitions)

    monkeypatch.setattr(OpenAPISchema, "add_schema_definitions", note)
    product.get_openapi_schema()
    assert shapes and not [name for name, found in shapes.items() if len(found) > 1]
