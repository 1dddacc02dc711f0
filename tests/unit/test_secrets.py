"""Tokens, wherever an address can hold one."""

import pytest
from babel.messages.pofile import read_po

from envbuild.render.metadata import metadata_files
from envbuild.secrets import identity_of, redact
from support.plans import plan_of, refusal
from support.project import REPOSITORY

TOKEN = "s3cr3tValue0123456789"
ADDRESSES = [
    f"https://{TOKEN}@host.example/a",
    f"https://me:{TOKEN}@host.example/a",
    *(f"https://host.example/a?v=1&{name}={TOKEN}" for name in ("token", "sig", "auth", "key", "X-Amz-Signature")),
]
PLACES = ["env: {{A: '{}'}}", "run: ['curl \"{}\"']", "labels: {{a: '{}'}}", "cmd: [curl, '{}']", "description: '{}'"]


@pytest.mark.parametrize("address", ADDRESSES)
def test_text_that_the_image_would_keep_is_refused(project, address):
    for place in PLACES:
        said = refusal(project, place.format(address))
        assert "password or token" in said and TOKEN not in said


@pytest.mark.parametrize(
    "command",
    [
        "curl https://me:$TOKEN@host.example/a?token=${TOKEN}",
        "curl https://host.example/uc?id=1aB3made0upmade0upmade0up https://host.example/resolve/0123456789abcdef01234567/a",
        "git clone ssh://git@host.example/a",
        "echo http://host.example/x?a=1&tokenizer=bpe && make install",
    ],
)
def test_what_holds_no_secret_is_kept_whole(project, command):
    plan = plan_of(project, f"run: ['{command}']")
    assert plan.warnings == () and command.encode() in metadata_files(plan, {})["recipe.json"]


@pytest.mark.parametrize(
    ("text", "value", "name"),
    [
        ("env: {HF_TOKEN: %s}", TOKEN, "HF_TOKEN"),
        ("env: {DB_PASSWORD: %s}", "hunter2pass", "DB_PASSWORD"),
        ("env: {AWS_SECRET_ACCESS_KEY: %s}", "/" + "aB3/" * 9 + "aB3", "AWS_SECRET_ACCESS_KEY"),
        ("env: {OPENAI_KEY: %s}", "sk-" + "made0up" * 5, "OPENAI_KEY"),
        ("labels: {deploy.token: %s}", "hunter2pass", "deploy.token"),
        ("run: [hf auth login --token %s]", "hunter2pass", "token"),
        ("run: ['PGPASSWORD=%s psql']", "hunter2pass", "PGPASSWORD"),
        ("run: [echo %s > /root/t]", "hf_" + "madeUp" * 6, "hf_mad"),
        ("""run: ['curl -H "Authorization: Bearer %s" x']""", TOKEN, "Authorization"),
        ("env: {HOOK: 'https://host.example/api?code=%s'}", "made0up" * 4, "code"),
        ("env: {ALERTS: 'https://host.example/bot/v2/hook/%s'}", "made0up" * 4, "made0u"),
        ("cmd: [serve, --api-key, %s]", "hunter2pass", "api-key"),
        ("cmd: [%s]", "ghp_" + "made0up00" * 4, "ghp_ma"),
    ],
)
def test_a_credential_is_refused_until_it_is_said_to_be_none(project, text, value, name):
    said = refusal(project, text % value)
    assert f"`not_secret: [{name}]`" in said and "when the job starts" in said and value not in said
    assert plan_of(project, f"{text % value}\nnot_secret: [{name}]").warnings == ()


@pytest.mark.parametrize(
    "text",
    [
        "env: {TOKENIZERS_PARALLELISM: false, MAX_TOKENS: 4096, HF_HUB_DISABLE_IMPLICIT_TOKEN: 1, PAD_TOKEN: <pad>}",
        "env: {GOOGLE_APPLICATION_CREDENTIALS: /run/keys/a.json, PASSWORD_FILE: pw.txt, CACHE_KEY: resnet50}",
        "run: [adduser --disabled-password worker, 'login --token $HF_TOKEN', 'TOKEN=$(cat /run/t) make']",
        """cmd: [jupyter, lab, "--ServerApp.token=''", --tokenizer, bpe, --mask_token, "[MASK]"]""",
    ],
)
def test_settings_that_only_sound_like_secrets_are_taken(project, text):
    assert plan_of(project, text).warnings == ()


@pytest.mark.parametrize(
    "address", [*ADDRESSES, f"https://host.example/a?any={TOKEN}", f"https://host.example/a?{TOKEN}"]
)
def test_a_downloads_address_is_neither_printed_nor_recorded(project, address):
    assert TOKEN not in redact(f"{address} answers 404")
    wheel = address.replace("/a", "/a-1-py3-none-any.whl")
    plan = plan_of(project, f"files: [{{url: '{address}', to: /a}}]\npip: ['{wheel}']\nrun: [pip: ['-f {address}']]")
    assert TOKEN.encode() not in b"".join(metadata_files(plan, {}).values())


def test_an_address_is_known_by_all_but_its_credentials():
    assert identity_of("https://me:pw@h/a?rev=2&token=t&key=models/a&Expires=1") == "https://h/a?rev=2&key=models/a"


def test_no_message_has_an_example_that_would_be_hidden():
    with (REPOSITORY / "builder/envbuild/locale/zh/LC_MESSAGES/envbuild.po").open("rb") as catalog:
        entries = [f"{entry.id} {entry.string}" for entry in read_po(catalog)]
    assert len(entries) > 100 and [text for text in entries if redact(text) != text] == []
    assert redact(f"ssh://git@{TOKEN}@host.example") == "ssh://***@host.example"
