"""Text from a web page or an editor, in the files that are not recipes."""

import pytest

from envbuild.settings import load_settings

SPACE = "a non-breaking or full-width space"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("envbuild.yaml", "```yaml\nmirror: china\n```\n", "1:1: a Markdown fence"),
        ("envbuild.yaml", "mirror:\xa0china\n", f"1:8: {SPACE}"),
        ("envbuild.yaml", "mirror：china\n", "1:7: a full-width colon"),
        ("envbuild.yaml", "mirrors:\n\xa0\xa0corp: file:///srv\n", f"2:1: {SPACE}"),
        ("envbuild.yaml", "mirrors:\n  \u3000corp: file:///srv\n", f"2:3: {SPACE}"),
        ("envbuild.yaml", "images_folder: out\xa0\n", f"1:19: {SPACE}"),
        ("envbuild.yaml", "timeout: 5\nmirrors: [\n", "3:1: not valid YAML"),
        ("compat/ascend.yaml", "```\nreleases: []\n```\n", "1:1: a Markdown fence"),
        ("compat/torch.yaml", "releases:\n  - {version:\xa09.9}\n", f"2:14: {SPACE}"),
        ("pyproject.toml", "```toml\n[project]\n```\n", "1:1: a Markdown fence"),
        ("pyproject.toml", "[project]\nname =\xa0'a'\n", f"2:7: {SPACE}"),
    ],
)
def test_the_cause_is_named(project, name, content, said):
    project.write("recipes/r.yaml", "extends: ascend-torch\n" + ("pip: [..]" if name == "pyproject.toml" else ""))
    project.write(name, content)
    assert f"{name}:{said}" in project.run("render", "r", status=2).stderr


def test_such_characters_may_stand_in_comments_quotes_and_sentences(project):
    project.write("envbuild.yaml", "#\xa0note\nimages_folder: '\xa0a'\nheaders: {host: {X-Note: a\xa0b}}\n")
    assert load_settings(project.folder).images_folder == "\xa0a"


def test_settings_may_be_saved_as_gbk(project):
    project.write("envbuild.yaml", "# 我们的设置\r\nimages_folder: 镜像\r\n".encode("gbk"))
    assert load_settings(project.folder).images_folder == "镜像"
