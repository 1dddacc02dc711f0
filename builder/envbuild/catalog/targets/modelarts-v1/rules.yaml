rules:
  - id: bucket-scheme
    text: ["(source URL | destination URL) is illegal"]
    likely: true
    cause: >-
      The image's downloader understands only s3:// addresses, and the code's address starts with obs://. Python never
      started, so neither the script nor a replaced library is at fault.
    fix: >-
      In the boot command write s3:// in place of obs://, with the same bucket and folder. The image must also run as
      uid 1101, not root: `envbuild audit IMAGE --target modelarts-v1` checks that.
    source: Gitee ascend/modelzoo, issue I2EGDS; inferred from a public copy of modelarts-downloader.py
    example: "[Modelarts Service Log]2021-01-19 ERROR - modelarts-downloader.py: Invalid input:  (source URL | destination URL) is illegal"

  - id: rank-table-never-came
    text: [Wait for Rank table file ready]
    at_end: true
    likely: true
    cause: The job waits for a rank table, which the platform writes only if RANK_TABLE_FILE is set.
    fix: Add RANK_TABLE_FILE=/user/config to the job's environment variables.
    source: GitHub huaweicloudDocs/modelarts, training with a custom image on Ascend
    example: "[Modelarts Service Log]2021-09-06 21:53:38,079 - INFO - Wait for Rank table file ready"

  - id: process-aborted
    kind: echo
    text: ["has exited with non-zero code: -6"]
    cause: One card's process aborted (SIGABRT). This line only reports that, and other DEVICE_ID values do not help.
    fix: Look for the first error above it, or in that process's own log.
    source: PyPI davincirunsdk; Gitee ascend/modelzoo, issue I2EGDS
    example: "ERROR - FMK of device1 (pid: [413]) has exited with non-zero code: -6"

  - id: process-failed
    kind: echo
    text: [has exited with non-zero code]
    pattern: 'non-zero code:? (?P<status>-?\d+)'
    cause: One card's process ended with status {status}, which ends the job.
    fix: Look for the first error above it, or in that process's own log.
    source: PyPI davincirunsdk
    example: "ERROR - proc-rank-0-device-0 (pid: 97) has exited with non-zero code: 1"

  - id: return-code
    kind: echo
    text: [Training end with return code]
    pattern: 'return code:? *(?P<status>-?[1-9]\d*)'
    cause: The job ended with status {status}.
    fix: Look for the first error above it.
    source: Gitee ascend/modelzoo, issue I2EGDS
    example: "[Modelarts Service Log]Training end with return code: 250"

  - id: training-completed
    kind: false-success
    text: [Training completed.]
    cause: "`Training completed.` does not mean success: ModelArts prints it after a failure too."
    fix: ""
    source: Gitee ascend/modelzoo, issue I2EGDS
    example: "[Modelarts Service Log]Training completed."
