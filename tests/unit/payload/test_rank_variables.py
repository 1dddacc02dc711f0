"""What envbuild-smoke starts is no rank of the job that it runs in."""

import json

from envbuild.payload.smoke import SmokeRun
from support.plans import expect_json


def test_the_jobs_ranks_are_left_out_and_its_choice_of_cards_stays(tmp_path, monkeypatch):
    ranks = {"RANK_TABLE_FILE", "RANK_ID", "RANK_SIZE", "CM_CHIEF_IP", "TF_CONFIG", "MS_ROLE", "RANK", "WORLD_SIZE"}
    others = {"ASCEND_RT_VISIBLE_DEVICES", "ASCEND_DEVICE_ID", "MA_JOB_DIR", "RANKING"}
    for name in ranks | others:
        monkeypatch.setenv(name, "1")
    (tmp_path / "expect.json").write_text(json.dumps(expect_json("ascend-tf115")))
    env = SmokeRun(str(tmp_path / "expect.json"), 1).environment({})
    assert set(env) & (ranks | others) == others
