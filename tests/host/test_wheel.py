"""The wheel as a site of its own, and inside a project that has its own of everything."""

import ast
import re
import shutil
import sys
import tomllib
import uuid
from importlib.metadata import packages_distributions
from pathlib import Path

import httpx
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from playwright.sync_api import expect

from .chatting import ask
from .conftest import CHECKOUT


def last_line(output):
    return output.splitlines()[-1]


def test_every_imported_package_is_a_declared_dependency():
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())
    own = project["tool"]["importlinter"]["root_packages"]
    extras = project["project"]["optional-dependencies"]
    listed = project["project"]["dependencies"] + extras["test"] + extras["chess"]
    declared = {canonicalize_name(Requirement(line).name) for line in listed}
    imported = {
        name.partition(".")[0]
        for package in own
        for file in (CHECKOUT / package).rglob("*.py")
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.Import) or (isinstance(node, ast.ImportFrom) and not node.level)
        for name in ([node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names])
    }
    providers = packages_distributions()
    foreign = imported - set(own) - sys.stdlib_module_names
    assert {name for name in foreign if not declared & set(map(canonicalize_name, providers[name]))} == set()


def test_samepage_up_answers_about_a_screen_and_shows_sample_content(terminal):
    terminal.env["SAMEPAGE_HOME"] = str(terminal.folder / "home")
    with terminal.up("samepage up"), httpx.Client(timeout=60, follow_redirects=True) as client:
        page = client.get(last_line(terminal.run("samepage login_link ada --create")))
        assert "Chess puzzles" in page.text
        for asset in set(re.findall(r'"(/static/[^"#]+)', page.text)):
            client.get(page.url.join(asset)).raise_for_status()

        client.base_url, tab = page.url.join("/api/"), str(uuid.uuid4())
        client.headers["X-CSRFToken"] = re.search(r'data-csrf="(\w+)"', page.text)[1]
        state = {"widgetType": "cart", "state": {"items": ["Desk lamp"], "total": 40}}
        client.put(f"tabs/{tab}/widgets/cart", json=state).raise_for_status()
        assert (
            "40" in client.post("ask", json={"question": "What is the total?", "tab": tab}).json()["answer"]
        )


def test_a_site_without_the_chess_extra_keeps_games_and_cards_and_can_erase_them(terminal):
    terminal.env["SAMEPAGE_HOME"] = str(terminal.folder / "home")
    (terminal.folder / "sitecustomize.py").write_text("import sys; sys.modules['chess'] = None")

    def shell(step, blocker=""):
        script = f"import chess_extra; chess_extra.{step}()"
        terminal.run(f"PYTHONPATH={Path(__file__).parent}{blocker} samepage shell -c '{script}'")

    shell("play")
    shell("do_without", f":{terminal.folder}")
    shell("return_to_it")


def test_a_host_command_starts_the_services_when_it_first_uses_one(terminal):
    shutil.copytree(Path(__file__).with_name("project"), terminal.folder, dirs_exist_ok=True)
    script = (
        "from pathlib import Path; from samepage_core.services.caching import cache; "
        'print(Path(".samepage/postgres").exists(), cache.add("key", 1))'
    )
    assert last_line(terminal.run(f"python manage.py shell -c '{script}'")) == "False True"


def test_a_host_that_lists_chess_without_the_extra_is_told_the_fix(terminal):
    script = 'import sys; sys.modules["chess"] = None; import widgets.chess.apps'
    assert "pip install 'django-samepage[chess]'" in last_line(terminal.run(f"python -c '{script}'", 1))


def test_a_host_keeps_its_own_config_users_urls_cache_and_celery_app(terminal, browser):
    shutil.copytree(Path(__file__).with_name("project"), terminal.folder, dirs_exist_ok=True)
    terminal.run("python manage.py migrate")
    terminal.env["DJANGO_SUPERUSER_PASSWORD"] = "a long host password"
    terminal.run("python manage.py createsuperuser --no-input --email ada@example.org")

    with terminal.up("python manage.py up") as link:
        page = browser.new_page()
        page.goto(link)
        page.get_by_label("Seats").fill("12")
        page.get_by_role("button", name="Book").click()
        expect(page.get_by_role("main")).to_contain_text("Only 4 seats are left")
        expect(ask(page, "Why won't this submit?")).to_contain_text("Only 4 seats are left")

        site = httpx.URL(link)
        assert page.request.get(str(site.join("/api/ping"))).json() == "the host's"
        for absent in ("/samepage/accounts/sign-in/", "/samepage/accounts/erase/", "/samepage/"):
            assert page.request.get(str(site.join(absent))).status == 404
        assert page.request.get(str(site.join("/samepage/accounts/"))).ok
        assert page.request.get(str(site.join("/samepage/accounts/export/"))).ok

        facts = ast.literal_eval(last_line(terminal.run("python manage.py shell -c 'import members.facts'")))
        assert (facts["users"], facts["personas"]) == (["ada@example.org"], ["guide", "settings"])
        assert (facts["celery"], facts["cache"]) == ("bookings", "LocMemCache")
        headers = {"Authorization": f"Bearer {facts['token']}"}
        question = {"question": "What is on my screen?", "tab": page.evaluate("Samepage.tab")}
        answer = httpx.post(site.join("/samepage/api/ask"), json=question, headers=headers, timeout=60)
        assert "Booking" in answer.json()["answer"]
