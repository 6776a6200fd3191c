import random
import re
from base64 import b64encode

import pytest
from detect_secrets import SecretsCollection
from detect_secrets.settings import default_settings
from hypothesis import given, settings
from hypothesis import strategies as st

from core.text.redaction import has_placeholder, redact, redact_counting, redact_strictly
from tests.fake_secrets import password, shaped_secrets
from tests.secret_forms import FORMS

LABELLED = [
    "the db password is {}",
    "The password for the staging database is {}, don't share it.",
    "I changed the admin password to {} yesterday",
    "log in as admin with password {} please",
    "**Password:** {}",
    "my API key is `{}`.",
    "the deploy token is {}.",
    "la contraseña es {}",
    "数据库密码是{}。",
    "export STRIPE_SECRET={}",
    "PGPASSWORD={} psql",
    "DB_PASS='{}'",
    'SECRET_KEY = "{}"',
    'os.environ["SERVICE_TOKEN"] = "{}"',
    '{{"password": "{}", "user": "app"}}',
    '{{\\"apiKey\\": \\"{}\\"}}',
    "client_secret: {}",
    "<password>{}</password>",
    "deploy --token {} --force",
    "https://example.com/feed?access_token={}&page=2",
    "Server=db;Password={};Database=app",
    "postgres://app:{}@db.internal:5432/app",
    "redis://:{}@cache",
    "https://{}@example.com/team/repo.git",
    "Authorization: Bearer {}",
    "-H 'authorization: token {}'",
    '"Authorization": "Basic {}"',
    "X-Api-Key: {}",
    "curl -s -u admin:{} https://example.com",
    "mysql -u root -p{} app",
]

ORDINARY = [
    "the token limit is 2000",
    "primary key: id",
    "API key lives in 1Password",
    "The API key is in 1Password under Staging.",
    "The password is stored in the vault.",
    "The password is required.",
    "the password is wrong, try again",
    "Passwords are hashed with argon2.",
    "The password hash is sha256",
    "The key is consistency.",
    "The cache key is user:1234:profile",
    "The secret is to test early.",
    "Fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8.",
    "wandb logging broke in 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "request 550e8400-e29b-41d4-a716-446655440000",
    "branch task-rename-the-settings-page-and-tests",
    "sk-learn-based-text-classifier-pipeline",
    "call hf_hub_download_with_retries",
    "npm_config_registry_override_value",
    "author: someone",
    "MAX_TOKENS=4096",
    "TOKENIZERS_PARALLELISM=false",
    "KEYBOARD_LAYOUT=dvorak",
    "SSH_KEY_PATH=~/.ssh/id_ed25519",
    "API_KEY=$OPENAI_API_KEY",
    "API_KEY=<your key>",
    'SECRET_KEY = os.environ["SECRET_KEY"]',
    "The token is GITHUB_TOKEN, set in CI.",
    "def login(user: str, password: str) -> None:",
    "connect(password=db_password)",
    "token = self.get_token(request)",
    "sorted(rows, key=lambda row: row.name)",
    "PWD=/home/someone/app",
    "All tests pass: 120 of 120",
    "PASS src/components/Button2.test.tsx",
    "Use Bearer authentication for the API.",
    "Authorization: Bearer $TOKEN",
    "postgres://app:${DB_PASSWORD}@db/app",
    "http://localhost:5173/@vite/client",
    "ssh://git@example.com:22/team/repo.git",
    "The signing key is ed25519.",
    "You must pass user_id=None for guests.",
    "read session:ses_d1e66d2d6ffe4zBijPJqhtXoMG, or just ses_d1e66d2d6ffe4zBijPJqhtXoMG",
    "my password is expired, where do I reset it?",
    "let creds = Credentials::new(user, secret);",
    "width = maxColumns*2 # see Issue#12 and react@18",
    "from auth import OAuth2Client, SigV4Auth",
    "Pass `onRetry={handleRetry2}` to the form",
    "--- PASS: TestE2E_Checkout (1.20s)",
    "PASSWORD_MIN_LENGTH=12",
    "PASSWORD_FILE=/run/secrets/db",
    'label = {"password": "Enter your password"}',
    "Pin Django to 5.2 and keep the PAT in the vault",
    "docker run -p 8080:80 app && mkdir -p build2/out",
    "session_id: 550e8400-e29b-41d4-a716-446655440000",
    "The password reset page broke in Release2Candidate.tsx",
    "We use ResNet50 for the admin image classifier",
    "SSH to gpuserver01 before training, and log in as deploybot2",
    "Staging credentials live in the bucket config-2024",
    "The API token limit for claude-sonnet-4-5 is 200k",
    "Perfect! See shop-web#125, or mail root@localhost",
    "cd /srv/token-service && claude --resume 550e8400-e29b-41d4-a716-446655440000",
    "return hash_password(password1)",
    '{"key": "address1", "model": "MobileNet50"}',
    "name,password_hash,role\nops,none,admin",
    "docker run -u 1000 -p 8080:80 app && psql -U app -p 5433",
    "A second pass: **about 40k tokens**",
    'raise ValueError(f"Unknown auth key {method!r}")',
    "The admin server is build12, and its user is jsmith42.",
    "Use the --password flag.",
    "The admin pages log with log4net.",
    "We moved the password to Doppler.",
    "The test account is tester42 on staging.",
    "INSERT INTO users (name, password) VALUES ('someone', ?);",
    "https://example.com/docs/reset/how-to-reset-your-account-2",
]


@pytest.mark.parametrize("frame", ["{}", "Use {}.", "({})", '"{}",', "line\\n{}", "مفتاح {} هنا", "İ {}"])
def test_masks_every_shape_whatever_surrounds_it(frame):
    for kind, secret in shaped_secrets(random.Random(frame)):
        assert redact_counting(frame.format(secret)) == (frame.format(f"[redacted: {kind}]"), {kind: 1})


@pytest.mark.parametrize("frame", LABELLED)
def test_masks_a_labelled_value_and_nothing_else(frame):
    rng = random.Random(frame)
    for _ in range(50):
        masked, counts = redact_counting(frame.format(password(rng)))
        assert [masked] == [frame.format(f"[redacted: {kind}]") for kind in counts.elements()]


@pytest.mark.parametrize(
    "secret", ["hunter2", "swordfish", "Tr0ub4dor&3", "p@ss/w0rd!", "correct-horse-battery-staple"]
)
@pytest.mark.parametrize(
    "frame", ["The db password is {}.", "password: {}", "DB_PASSWORD={}", "mysql://app:{}@db/app"]
)
def test_masks_passwords_that_people_choose(frame, secret):
    masked, counts = redact_counting(frame.format(secret))
    assert [masked] == [frame.format(f"[redacted: {kind}]") for kind in counts.elements()]


@pytest.mark.parametrize("form", FORMS)
def test_masks_each_form(form):
    rng = random.Random(form)
    keys = [password(rng) + password(rng), rng.randbytes(16).hex(), b64encode(rng.randbytes(32)).decode()]
    before, mark, after = re.fullmatch(r"(.*)(PW|KEY)(.*)", form.replace("⏎", "\n"), re.DOTALL).groups()
    for secret in keys if mark == "KEY" else ["Tr0ub4dor&3", "Winter2031!", "plum-otter-canyon-71"]:
        masked = redact(before + secret + after)
        assert secret[:5] not in masked and secret[-5:] not in masked
        assert masked.startswith(before[:4])


@pytest.mark.parametrize(
    "frame",
    [
        "database:\n  user: app\n  pass: {}",
        "requirepass {}",
        "storePassword '{}'",
        'String PASS = "{}";',
        "wget --ftp-password={} ftp://example.com/a",
        "INSERT INTO users (email, password) VALUES ('a@example.com', 'x'), ('b@example.com', '{}');",
        "| Service | Password |\n|---|---|\n| CI | {} |",
        "kind: Secret\nstringData:\n  db: {}",
        "const secret = process.env.SECRET || '{}';",
        "user tom, password {}, port 2222",
        "the password on the old server was {}, try that",
        "mail.login(address, '{}')",
    ],
)
def test_a_plain_word_is_masked_where_only_a_password_can_stand(frame):
    assert "dragonfly" not in redact(frame.format("dragonfly"))


def test_a_placeholder_is_no_label():
    assert redact("Harbour#22 opens devserver01") == "[redacted: password] opens devserver01"


def test_masks_a_passphrase_but_not_a_remark_about_one():
    assert redact("passphrase: plum otter canyon lantern") == "passphrase: [redacted: password]"
    for remark in ("password: ask the platform team", "The password is stored inside our vault."):
        assert redact(remark) == remark


def test_masks_a_key_shown_with_line_numbers_and_no_end():
    lines = dict(shaped_secrets(random.Random(5)))["private-key"].splitlines()
    for shown in (lines[:-1], lines[1:]):
        masked = redact("".join(f"{number:6}→{line}\n" for number, line in enumerate(shown, 1)))
        assert lines[1][-9:] not in masked and lines[2][-9:] not in masked


def test_an_id_stays_in_memory_but_nothing_random_leaves_the_machine():
    rng = random.Random(6)
    value = password(rng) + password(rng)
    assert value in redact(f"The budget sheet is {value}")
    assert value not in redact(f"Use {value} for now") + redact_strictly(f"The budget sheet is {value}")


def test_masks_hex_and_base64_only_beside_their_label():
    rng = random.Random(1)
    digits, aws = rng.randbytes(20).hex(), f"{password(rng)}/{password(rng)[:17]}"
    assert redact(f"wandb login {digits}") == "wandb login [redacted: secret]"
    assert redact(f"aws_secret_access_key = {aws}") == "aws_secret_access_key = [redacted: secret]"
    assert redact(f"see {digits}") == f"see {digits}"


def test_masks_a_private_key_that_was_cut_short():
    key = dict(shaped_secrets(random.Random(2)))["private-key"]
    assert redact(key.split("\n-----END")[0] + "\nand so on") == "[redacted: private-key]\nand so on"


@pytest.mark.parametrize("text", ORDINARY)
def test_leaves_ordinary_text_alone(text):
    assert redact_strictly(text) == text
    assert not has_placeholder(text)


def test_an_independent_scanner_finds_nothing_afterwards(tmp_path):
    def findings(text):
        path = tmp_path / "scanned.txt"
        path.write_text(text)
        found = SecretsCollection()
        with default_settings():
            found.scan_file(str(path))
        # Its keyword rule takes any quoted value for a secret, a placeholder too.
        return [secret.type for _, secret in found if "redacted" not in secret.secret_value]

    rng = random.Random(3)
    lines = [f'value = "{secret}"' for _, secret in shaped_secrets(rng)]
    text = "\n".join(lines + [frame.format(password(rng)) for frame in LABELLED])
    assert len(findings(text)) > 15
    assert findings(redact(text)) == []


PIECES = [
    *ORDINARY,
    *LABELLED,
    "password",
    "KEY=",
    "token: ",
    "://",
    "@",
    '"',
    "[redacted: secret]",
    "\n",
    " is ",
]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=8), st.integers(0, 10**6))
def test_no_secret_survives_and_a_second_pass_changes_nothing(pieces, seed):
    rng = random.Random(seed)
    _, secret = rng.choice(shaped_secrets(rng))
    pieces = [piece.replace("{}", password(rng)) for piece in pieces]
    pieces.insert(rng.randint(0, len(pieces)), f" {secret} ")
    masked = redact("".join(pieces))
    assert secret[-10:] not in masked
    assert has_placeholder(masked)
    assert redact_counting(masked) == (masked, {})


@pytest.mark.parametrize(
    "unit",
    [
        "a",
        "key",
        "key ",
        "password is ",
        "://a:",
        "eyJ-",
        "aws ",
        "curl ",
        "sk-a ",
        "token='",
        "a-",
        "pw ",
        "login a ",
        "key,a\n",
        "mysql ",
        "A" * 50 + "\n-----END ",
        "creds a:",
        "cookie: a=",
        "recovery codes 1",
        "a1",
        "1",
        "Ab1-",
        "password=a",
        "pw: A1#",
        "echo a",
        " -u a",
        "kind: secret\n",
        "(pw) values (",
        "key aaa1-",
        "a1 as pw",
    ],
)
def test_gets_through_long_repetitive_input(unit):
    secret = dict(shaped_secrets(random.Random(4)))["github-token"]
    assert redact(unit * (50_000 // len(unit)) + f"\n{secret}").endswith("\n[redacted: github-token]")


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("no luck? then try Juniper#4417 instead", "Juniper#4417"),
        ("it opens with Lantern88!", "Lantern88!"),
        ('ldap_bind($link, $dn, "Ot7erly")', "Ot7erly"),
        ('link = SftpLink("files.example.org", "ops", "quietHarbor27")', "quietHarbor27"),
        ("sign in as the clerk with paperTrail_90", "paperTrail_90"),
        ("Server=db;UID=app;PWD={semi;colon#4}", "semi;colon#4"),
    ],
)
def test_a_password_needs_no_label(text, secret):
    assert redact(text) == text.replace(secret, "[redacted: password]")


def test_an_entrys_id_is_no_secret_whatever_stands_beside_it(naseem):
    app = naseem.project("auth-service")
    naseem("lessons", "add", "Run `vault login` before you read the admin password", cwd=app)
    id = naseem.json("lessons", cwd=app)[0]["id"]
    for command in (["lessons"], ["search", "password"], ["search", "password", "--format", "llm"]):
        assert id in naseem(*command, cwd=app)


@pytest.mark.parametrize(
    "text",
    [
        "| Lint | PASS |\n| Types | **PASS** |\n| Build | **FAIL** |\n",
        "start(\n  baseUrl,\n  apiKey,\n  workerName,\n  retryLimit,\n)\n",
        'The report then holds `checks_pass: "skipped"`.',
        "| stage-02-compile | **PASS** | hands on to stage-03b |",
        "That token bug is advisory GHSA-4xq7-m2fw-83hc.",
    ],
)
def test_a_verdict_a_list_of_arguments_and_an_advisory_stay_whole(text):
    assert redact_strictly(text) == text
