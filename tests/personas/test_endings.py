import pytest

from personas.providers.table import PROVIDERS
from tests.stand_in import End

from .conftest import say

REFUSED, CUT_OFF, UNFINISHED = "refused to answer", "cut off", "did not finish"
REASONING = PROVIDERS["openai"].model


@pytest.mark.parametrize(
    ("provider", "model", "endings"),
    [
        (
            "anthropic",
            "any",
            {"refusal": REFUSED, "max_tokens": CUT_OFF, "model_context_window_exceeded": CUT_OFF}
            | dict.fromkeys(["pause_turn", "something_new", None], UNFINISHED)
            | {"stop_sequence": ""},
        ),
        (
            "gemini",
            "any",
            {"SAFETY": REFUSED, "RECITATION": REFUSED, "MAX_TOKENS": CUT_OFF, "STOP": ""}
            | dict.fromkeys(["OTHER", "MALFORMED_FUNCTION_CALL", None], UNFINISHED),
        ),
        ("mistral", "any", {"model_length": CUT_OFF, "error": UNFINISHED}),
        ("together", "any", {"content_filter": REFUSED, "length": CUT_OFF, "eos": ""}),
        ("deepseek", "any", {"insufficient_system_resource": UNFINISHED}),
        ("compatible", "any", {None: UNFINISHED, "abort": UNFINISHED}),
        ("openai", REASONING, {"content_filter": REFUSED, "max_output_tokens": CUT_OFF, None: UNFINISHED}),
    ],
)
def test_any_ending_but_a_normal_stop_says_so(remote, owner, give_key, provider, model, endings):
    account, tab = give_key(owner, provider=provider, model=model), remote(owner)
    for reason, sentence in endings.items():
        account.script = [End("The first half", reason=reason)]
        answer = tab.ask("Tell me")
        assert answer["answer"] == "The first half", (reason, answer)
        assert sentence in answer["error"] and bool(answer["error"]) == bool(sentence), reason
    assert len(account.chats) == len(endings)


def test_a_stream_that_closes_without_its_promised_reason_is_a_failed_call(remote, owner, give_key):
    give_key(owner, End("The first half", reason=None))
    answer = remote(owner).ask("Tell me")
    assert "connection to OpenAI failed" in answer["error"]
    assert answer["source"] != "model"


@pytest.mark.parametrize(
    ("provider", "reason"), [("anthropic", "refusal"), ("gemini", "SAFETY"), ("openai", "content_filter")]
)
def test_a_refusal_without_text_brings_the_built_in_answer(chat, owner, give_key, provider, reason):
    account = give_key(owner, End("", reason=reason), provider=provider)
    reply = say(chat, "Which items are in the basket?")
    assert "Desk lamp" in reply.text
    assert REFUSED in reply.select_one(".sp-notice").text
    assert len(account.chats) == 1
