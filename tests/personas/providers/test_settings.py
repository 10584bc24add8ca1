import re

import pytest
from django.core import checks
from django.utils import timezone

from personas.providers import choice, keys, receivers
from personas.providers.models import Credential
from personas.providers.table import PROVIDERS
from tests.conftest import LOGS
from tests.stand_in import Fail, Hang
from uistate.models import HistoryEntry, WidgetState
from widgets import Refused, proposals

PAGE = '{% widget "settings" %}'


@pytest.fixture
def tab(owner, open_tab, worker, stand_in):
    return open_tab(owner, PAGE)


def seen(tab, name):
    return next(row for row in tab.seen("settings").state["providers"] if row["name"] == name)


def wait_until(tab, name, status):
    tab.wait_for(lambda: seen(tab, name)["status"] == status)


def save(tab, slug, key):
    tab.send("settings", "save", provider=slug, key=key)


def test_personas_see_statuses_and_pending_changes(tab, stand_in):
    save(tab, "anthropic", stand_in.account().key)
    save(tab, "xai", stand_in.account(probe=Fail(429)).key)
    tab.click("Add Together")
    tab.fill("[name=key]", stand_in.account().key)
    wait_until(tab, "Anthropic", "operational")
    wait_until(tab, "xAI", "rate-limited")
    widget = tab.seen("settings")
    assert re.sub(r"\d+ms", "Nms", widget.summary) == (
        "Settings: Anthropic operational (Nms), xAI rate-limited, Together pending new key. "
        "Personas use stand-in-large from Anthropic"
    )
    assert widget.state["pendingChanges"] == ["TOGETHER_API_KEY"]
    assert widget.state["currentSection"] == "cloud-providers"
    assert widget.state["workingProviderCount"] == [p["isWorking"] for p in widget.state["providers"]].count(
        True
    )
    pending = {"key": "TOGETHER_API_KEY", "status": "untested", "configured": False, "pendingKey": True}
    assert seen(tab, "Together") == {"name": "Together", "hasApiKey": True, "isWorking": None, **pending}
    others = [seen(tab, name) for name in ("Anthropic", "xAI", "Groq")]
    assert [row["hasApiKey"] for row in others] == [True, True, False]
    assert [row["isWorking"] for row in others] == [True, False, False]
    [problem] = widget.problems
    assert (problem.message, "Wait" in problem.advice) == ("xAI is rate-limiting the key.", True)


def test_a_pending_key_reaches_other_tabs_and_no_stranger(tab, owner, stranger, open_tab, stand_in):
    other, foreign = open_tab(owner, PAGE), open_tab(stranger, PAGE)
    tab.click("Add Groq")
    tab.fill("[name=key]", stand_in.account().key)
    other.wait_for("1 unsaved change")
    assert choice.language_model(owner.pk) is None
    with pytest.raises(Refused, match="no Groq key"):
        foreign.send("settings", "retest", provider="Groq")
    foreign.send("settings", "settle", keep=False)
    other.click("Save all")
    wait_until(tab, "Groq", "operational")
    assert choice.language_model(owner.pk).provider == "groq"


def test_the_saved_key_works_on_while_a_bad_replacement_is_tried(tab, owner, give_key):
    account = give_key(owner)
    tab.send("settings", "toggle", provider="openai")
    tab.send("settings", "test", provider="openai", key="a-mistyped-key")
    tab.wait_for("OpenAI rejected the key")
    assert "OpenAI untested with a pending new key (invalid)" in tab.seen("settings").summary
    tab.click("Discard")
    assert not tab.seen("settings").problems
    assert Credential.objects.get(user=owner).reveal() == account.key
    tab.click("Remove")
    assert not Credential.objects.filter(user=owner)


def test_a_saved_key_is_kept_until_its_replacement_passes(tab, owner, give_key, stand_in):
    working, saved = give_key(owner, model="picked"), Credential.objects.filter(user=owner, saved=True)
    tab.send("settings", "toggle", provider="openai")
    tab.fill("[name=key]", "a-mistyped-key")
    tab.click("Save all")
    tab.wait_for("OpenAI rejected the key")
    assert "Your saved key is kept" in tab.text
    save(tab, "openai", "")
    assert saved.get().reveal() == working.key

    better = stand_in.account(probe=Fail(500))
    save(tab, "openai", better.key)
    tab.wait_for("OpenAI is overloaded")
    assert saved.get().reveal() == working.key

    better.probe = None
    tab.send("settings", "retest", provider="openai")
    wait_until(tab, "OpenAI", "operational")
    only = Credential.objects.get(user=owner)
    assert (only.reveal(), only.saved, only.chosen, only.model) == (better.key, True, True, "picked")


def test_a_key_that_cannot_pass_is_saved_once_the_old_one_is_removed(tab, owner, give_key, stand_in):
    give_key(owner)
    restricted = stand_in.account(probe=Fail(403))
    tab.send("settings", "toggle", provider="openai")
    save(tab, "openai", restricted.key)
    tab.wait_for("denied")
    tab.click("Remove saved key")
    tab.click("Save all")
    assert Credential.objects.get(user=owner, saved=True).reveal() == restricted.key


def test_a_late_result_does_not_judge_the_key_that_followed(tab, stand_in, eventually):
    slow = stand_in.account(probe=Hang())
    tab.send("settings", "test", provider="groq", key=slow.key)
    assert seen(tab, "Groq")["status"] == "testing"
    eventually(lambda: slow.requests)
    tab.send("settings", "enter", provider="groq", key=stand_in.account().key)
    slow.probe.gate.set()
    tab.send("settings", "retest", provider="groq")
    wait_until(tab, "Groq", "operational")


def test_a_problem_stands_while_it_is_tested_again(tab, stand_in):
    account = stand_in.account(probe=Fail(402))
    save(tab, "together", account.key)
    wait_until(tab, "Together", "out of credit")
    before, account.probe = tab.seen("settings").problems, Hang()
    tab.send("settings", "retest", provider="Together")
    assert (seen(tab, "Together")["status"], tab.seen("settings").problems) == ("testing", before)
    account.probe.gate.set()


def test_a_persona_may_propose_only_a_retest(tab, owner, give_key):
    give_key(owner, provider="xai")
    assert [offer.name for offer in proposals.offers(owner.pk, tab.key)] == ["retest"]
    proposal = proposals.propose(owner.pk, tab.key, "settings", "retest", {"provider": "xAI"}, "Helper")
    proposals.decide(owner.pk, proposal.pk, approve=True)
    wait_until(tab, "xAI", "operational")


def test_a_test_whose_message_was_lost_still_runs(owner, give_key, worker, eventually):
    give_key(owner)
    Credential.objects.filter(user=owner).update(testing=True, due_at=timezone.now())
    receivers.sweep()
    eventually(lambda: Credential.objects.get(user=owner).status == "operational")


def test_an_echoed_key_is_kept_nowhere_in_the_clear(tab, owner, stand_in):
    account = stand_in.account(probe=Fail(401))
    save(tab, "openai", account.key)
    tab.wait_for("OpenAI rejected the key")
    stored = [
        list(model.objects.filter(user=owner).values()) for model in (Credential, WidgetState, HistoryEntry)
    ]
    everything = f"{stored} {tab.html} {receivers.export(owner)} {LOGS['worker'].read_text()}"
    assert account.key not in everything
    assert "stand-in refuses" not in everything


@pytest.mark.parametrize("pasted", ["  {}\n", '"{}"', "export GROQ_API_KEY='{}'", "Bearer {}"])
def test_a_key_is_taken_as_people_paste_it(owner, pasted):
    keys.enter(owner.pk, PROVIDERS["groq"], pasted.format("gsk_abc123"))
    assert Credential.objects.get(user=owner).reveal() == "gsk_abc123"


def test_bad_input_is_refused_with_its_cause(tab, owner):
    for key, cause in [("", "Enter your Groq key"), ("a\r\nHost: b", "line break"), ("k" * 5000, "at most")]:
        with pytest.raises(Refused, match=cause):
            save(tab, "groq", key)
    with pytest.raises(Refused, match="no such provider"):
        save(tab, "acme", "some-key")
    assert not Credential.objects.filter(user=owner)


def test_tests_are_rate_limited(owner, give_key, settings):
    settings.SAMEPAGE = settings.SAMEPAGE | {"MAX_KEY_TESTS_PER_MINUTE": 1}
    give_key(owner)
    keys.test(owner.pk, PROVIDERS["openai"])
    with pytest.raises(Refused, match="Wait a minute"):
        keys.test(owner.pk, PROVIDERS["openai"])


def test_choosing_a_provider_and_a_model(tab, owner, stand_in):
    account = stand_in.account()
    save(tab, "mistral", account.key)
    save(tab, "gemini", stand_in.account().key)
    wait_until(tab, "Gemini", "operational")
    assert choice.language_model(owner.pk).provider == "mistral"
    tab.click("Model")
    tab.fill("[value=gemini]", "gemini")
    tab.fill("select", "stand-in-small")
    assert choice.language_model(owner.pk).name == "stand-in-small"
    tab.submit("[sp-submit=pick_model]", model="tunedModels/mine")
    assert tab.seen("settings").state["personaModel"] == "tunedModels/mine"
    for wrong in (account.key, "../files", "two\nlines"):
        with pytest.raises(Refused, match="model's name"):
            tab.submit("[sp-submit=pick_model]", model=wrong)
    tab.fill("[value='']", "")
    assert choice.language_model(owner.pk) is None


def test_a_self_hosted_server_needs_no_key_but_an_address(owner, open_tab, stand_in, settings, worker):
    stand_in.account(key="")
    tab = open_tab(owner, PAGE)
    save(tab, "ollama", "")
    wait_until(tab, "Ollama", "operational")
    del stand_in.accounts[""]
    assert choice.language_model(owner.pk).name == "stand-in-large"
    settings.SAMEPAGE = settings.SAMEPAGE | {
        "PROVIDER_URLS": settings.SAMEPAGE["PROVIDER_URLS"] | {"compatible": ""}
    }
    with pytest.raises(Refused, match="operator"):
        save(tab, "compatible", "")


def test_keys_survive_a_rotation_of_the_secret_key(owner, give_key, settings):
    account = give_key(owner)
    original = settings.SECRET_KEY
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "another", [original]
    assert Credential.objects.get(user=owner).reveal() == account.key
    receivers.reseal()
    settings.SECRET_KEY_FALLBACKS = []
    assert Credential.objects.get(user=owner).reveal() == account.key
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = original, ["another"]
    receivers.reseal()


def test_a_key_that_cannot_be_decrypted_asks_to_be_entered_again(owner, give_key, settings):
    give_key(owner)
    settings.SECRET_KEY = "another"
    assert choice.language_model(owner.pk) is None
    assert Credential.objects.get(user=owner).advice == "Enter the key again."


def test_a_mistyped_address_is_reported_at_start(settings):
    settings.SAMEPAGE = {"PROVIDER_URLS": {"olama": "http://127.0.0.1:1", "groq": "127.0.0.1:1"}}
    assert {"samepage_providers.E001", "samepage_providers.E002"} <= {
        fault.id for fault in checks.run_checks()
    }
