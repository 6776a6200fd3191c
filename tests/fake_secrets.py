"""Secrets of every kind, made up at run time so that none lies in the repository."""

import base64
import random
import string

ALNUM = string.ascii_letters + string.digits


def shaped_secrets(rng: random.Random) -> list[tuple[str, str]]:
    """(kind, secret) for those that their shape alone gives away."""

    def run(length, alphabet=ALNUM):
        return "".join(rng.choices(alphabet, k=length))

    def b64(text):
        return base64.urlsafe_b64encode(text.encode()).decode().rstrip("=")

    edge = "RSA PRIVATE" + " KEY-----"
    claims = b64(f'{{"sub":"{run(12)}"}}')
    return [
        ("openai-key", f"sk-{run(20)}T3BlbkFJ{run(20)}"),
        ("openai-key", f"sk-proj-{run(40)}_{run(30)}-{run(20)}"),
        ("anthropic-key", f"sk-ant-api03-{run(95)}"),
        ("huggingface-token", f"hf_{run(34, string.ascii_letters)}"),
        ("huggingface-token", f"api_org_{run(34, string.ascii_letters)}"),
        ("aws-key", f"AKIA{run(16, string.ascii_uppercase + '234567')}"),
        ("github-token", f"ghp_{run(36)}"),
        ("github-token", f"github_pat_{run(22)}_{run(59)}"),
        ("gitlab-token", f"glpat-{run(20)}"),
        ("gitlab-token", f"glpat-{run(30)}.01.{run(9)}"),
        ("stripe-key", f"sk_live_{run(24)}"),
        ("stripe-key", f"rk_test_{run(10)}"),
        ("wandb-key", f"wandb_v1_{run(77)}"),
        ("slack-token", f"xoxb-{run(12, string.digits)}-{run(12, string.digits)}-{run(24)}"),
        ("google-key", f"AIza{run(35)}"),
        ("npm-token", f"npm_{run(36)}"),
        ("jwt", b64('{"alg":"HS256"}') + f".{claims}.{run(43)}"),
        ("private-key", f"-----BEGIN {edge}\n{run(64)}\n{run(64)}\n-----END {edge}"),
    ]


def password(rng: random.Random) -> str:
    return "".join(rng.choices(string.ascii_letters, k=9)) + "7" + "".join(rng.choices(ALNUM, k=12))
