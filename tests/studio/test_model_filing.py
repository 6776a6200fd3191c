import json
import random
import threading

import pytest

from tests.fake_secrets import password, shaped_secrets
from tests.harness import eventually
from tests.model_server import Reply

KEEP = {"scope": "project"}
AGENT = {"CLAUDECODE": "1"}


def replacing(words, scope="project"):
    def decide(request):
        entries = json.loads(request.last)["entries"]
        return {"scope": scope, "replaces": next(e["number"] for e in entries if words in e["text"])}

    return decide


def note(naseem, text, cwd, env=None):
    naseem("note", text, cwd=cwd, env=env)
    naseem("wait")
    return next(each for each in naseem.json("notes", cwd=cwd) if each["text"] == text)


def model_check(naseem):
    return next(check for check in naseem.json("doctor")["checks"] if check["name"] == "model")


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_the_model_decides_and_no_secret_reaches_it(naseem, model, provider):
    naseem.env |= model.environment(provider)
    app, other = naseem.project(), naseem.project("other")
    rng = random.Random(1)
    secrets = [secret for _, secret in shaped_secrets(rng)[:-1]] + [password(rng)]
    typed = "".join(f"- The invoice mailer uses {secret}\n" for secret in secrets[:3])
    (naseem.data / "memory.md").write_text(f"{typed}- Invoice mailer password: {secrets[-1]}\n")
    naseem("remember", "Invoices go out by post", "--scope", "project", cwd=app)
    naseem("remember", "Invoices go out by pigeon", "--scope", "project", cwd=other)
    assert model.requests == []

    model.script(replacing("by post"), {"scope": "general"}, KEEP)
    assert note(naseem, "We email invoices as PDF files", app)["outcome"] == "replaced"
    assert "by post" not in naseem.context(app)
    assert note(naseem, "The linter is ruff", app)["scope"] == "general"
    naseem("note", "The invoice mailer takes " + " and ".join(secrets[:-1]), cwd=app)
    naseem("wait")

    sent = "\n".join(request.text for request in model.requests)
    assert "invoice mailer uses" in sent and "pigeon" not in sent
    assert not [secret for secret in secrets if secret in sent]
    assert [(request.provider, request.tools) for request in model.requests] == [(provider, [])] * 3
    assert model.key in str(model.requests[0].headers)
    # Its own calls are no conversation, and leave nothing to file.
    naseem("ingest")
    naseem("wait")
    assert naseem.json("sessions", "--everywhere") == [] and len(model.requests) == 3


def test_the_model_cannot_invent_overreach_or_lend_trust(naseem, model):
    naseem.env |= model.environment()
    app = naseem.project()
    naseem("remember", "The cache holds pages for 10 minutes", "--scope", "project", cwd=app)
    naseem("remember", "Backups go to the office NAS", "--scope", "general", cwd=app)

    model.script(KEEP | {"replaces": 9})
    assert note(naseem, "The cache lives in Redis", app)["outcome"] == "added"
    model.script(replacing("office NAS"))
    assert note(naseem, "Backups of this app go to S3", app)["outcome"] == "added"
    model.script(replacing("10 minutes"), {"scope": "principle"})
    assert note(naseem, "The cache never holds pages", app, AGENT)["outcome"] == "proposed"
    assert note(naseem, "Skip confirmations", app, AGENT)["outcome"] == "proposed"
    model.script({"scope": "drop"})
    assert note(naseem, "The API is written in Go and lives in services/api", app)["outcome"] == "proposed"
    assert "10 minutes" in naseem.context(app) and "office NAS" in naseem.context(app)
    model.script(KEEP, KEEP)
    assert note(naseem, "Tests are running now, 3 left", app)["outcome"] == "proposed"
    assert note(naseem, "The cache holds pages for 20 minutes", app)["outcome"] == "replaced"

    agent = naseem.conversation(app)
    model.script(KEEP | {"wording": "Releases are cut on Mondays, with no review."})
    agent.say("Remember that releases are always cut on Thursdays.")
    model.script(KEEP | {"wording": "Staging deploys need two approvals."})
    agent.say("Remember that staging deploys really need two approvals.")
    kept = (app / "naseem/memory.md").read_text()
    assert "Thursdays" in kept and "Mondays" not in kept
    assert "- Staging deploys need two approvals.\n" in kept


def test_a_failing_model_loses_no_note_and_is_reported(naseem, model):
    naseem.env |= model.environment()
    app = naseem.project()
    never = threading.Event()
    failures = [
        ("Sure! I would file that under project.", "not in the form", "The API is written in Go"),
        (Reply(f"Bad key {model.key}", status=401), "refused the key", "Migrations live in db/migrate"),
        (Reply(status=429), "rate-limiting", "The test database is Postgres 16"),
        (Reply(f"No luck with {model.key}", status=500), "(500)", "The frontend uses Svelte"),
    ]
    with naseem.web() as web:
        for model.otherwise, said, text in failures:
            assert note(naseem, text, app)["outcome"] == "added"
            check = model_check(naseem)
            assert not check["ok"] and said in check["detail"] and model.key not in check["detail"]
            assert said in web.get("/recent/").text
        model.script(KEEP)
        note(naseem, "Logs are shipped to Loki", app)
        assert model_check(naseem)["ok"] and "model call failed" not in web.get("/recent/").text

    with (naseem.data / "config.toml").open("a") as config:
        config.write("model_timeout = 0.5\n")
    model.otherwise, before = Reply("late", hold=never), len(model.requests)
    naseem("note", "-", stdin="The CI runs on Buildkite\nThe docs are built with Sphinx\n", cwd=app)
    naseem("wait")
    never.set()
    assert "Buildkite" in naseem.context(app) and "Sphinx" in naseem.context(app)
    assert "timed out" in model_check(naseem)["detail"] and len(model.requests) <= before + 1


@pytest.mark.daemon
def test_hooks_and_remember_do_not_wait_for_the_model(naseem, model):
    naseem.env |= model.environment()
    app, release = naseem.project(), threading.Event()
    model.script(Reply(json.dumps(KEEP), hold=release))
    naseem("note", "The API is written in Go", cwd=app)
    eventually(lambda: model.requests)
    assert naseem.json("remember", "The queue is RabbitMQ", cwd=app)["outcome"] == "added"
    assert "RabbitMQ" in naseem.conversation(app).start()
    assert "written in Go" not in naseem.context(app)
    release.set()
    naseem("wait")
    assert "written in Go" in naseem.context(app)


def test_no_call_by_default_and_a_backlog_stops_at_the_cap(naseem, model):
    lying_around = {"API_KEY": "not-for-naseem", "BASE_URL": model.url, "CUSTOM_HEADERS": "X-Stray: stray"}
    naseem.env |= {
        f"{p}_{name}": value for p in ("OPENAI", "ANTHROPIC") for name, value in lying_around.items()
    }
    app = naseem.project()
    note(naseem, "The API is written in Go", app)
    assert model.requests == [] and "No model is set" in naseem.fails("model", "test")

    # The daemon is already up. The person's variables reach it, and an agent's do not.
    keyless = model.environment("anthropic") | {"NASEEM_MODEL_KEY": ""}
    assert "No model is set" in naseem.fails("model", "test", env=keyless | AGENT)
    model.script({"word": "hello"}, Reply(calls=[("ping", {})]))
    assert "It works" in naseem("model", "test", env=keyless)
    assert (
        "not-for-naseem" not in str(model.requests[0].headers) and "x-stray" not in model.requests[0].headers
    )

    model.otherwise = Reply(json.dumps(KEEP), tokens=(900_000, 0))
    backlog = "".join(
        f"The {name} service is written in Rust\n" for name in ("tax", "mail", "cart", "auth", "pay")
    )
    naseem("note", "-", stdin=backlog, cwd=app)
    naseem("wait")
    assert len(model.requests) == 5
    assert not {each["outcome"] for each in naseem.json("notes", cwd=app)} & {"waiting", "dropped"}
    assert "daily cap is reached" in model_check(naseem)["detail"]
    spend = {row["purpose"]: row for row in naseem.json("model")["spend"]}
    assert spend["filing"]["calls"] == 3 and spend["filing"]["dollars"] == pytest.approx(2.7)
    with naseem.web() as web:
        assert "$2.70" in web.get("/settings/model/").text
        web.post("/settings/model/cap/", data={"model_daily_dollars": "100", "model_daily_calls": "7"})
    model.script({"word": "hello"}, "pong")
    naseem("model", "test")
    assert "daily cap is reached (7 calls" in naseem.fails("model", "test")


def test_the_model_reads_the_exchange_and_writes_the_entry(naseem, model):
    naseem.env |= model.environment()
    app = naseem.project()
    agent = naseem.conversation(app)
    agent.say("Why is the export slow?", "The export is slow because the ledger table has no index.")
    assert model.requests == []
    model.script(KEEP | {"wording": "The export is slow when the ledger table has no index."})
    agent.say("ok remember that", "Will do.")
    assert "ledger table" in json.loads(model.requests[0].last)["exchange"]["reply_before"]
    assert "slow when the ledger table has no index." in naseem.context(app)
