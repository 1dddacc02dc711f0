import subprocess

from envbuild.fetch.git import git_output


def test_a_repositorys_settings_start_no_program(tmp_path):
    marker = tmp_path / "ran"
    git_output(tmp_path, "init", "--quiet")
    git_output(tmp_path, "config", "core.fsmonitor", f"touch {marker}; false")
    subprocess.run(["git", "-C", tmp_path, "status"], capture_output=True)
    marker.unlink()  # plain git does run it
    assert git_output(tmp_path, "status", "--porcelain") == ""
    assert not marker.exists()


def test_a_failure_gives_none(tmp_path):
    assert git_output(tmp_path / "absent", "status") is None
