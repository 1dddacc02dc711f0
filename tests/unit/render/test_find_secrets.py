"""What is looked for of a secret that has several lines."""

from envbuild.render.tools.find_secrets import spellings


def test_a_netrcs_password_is_looked_for_and_not_its_common_lines():
    found = spellings("machine a-very-long-name.files.example\nlogin builder\npassword hunter2pass\n")
    assert "hunter2pass" in found and "login builder" not in found


def test_a_keys_first_line_is_not():
    found = spellings("-----BEGIN OPENSSH PRIVATE KEY-----\nbWFkZS11cC1rZXk0Mg==\n-----END OPENSSH PRIVATE KEY-----")
    assert "bWFkZS11cC1rZXk0Mg==" in found and not any("BEGIN" in text for text in found)
