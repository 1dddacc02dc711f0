# Sources: GitHub opentelekomcloud-docs/modelarts (the specification of custom images for AI applications), and
# support.huaweicloud.com, docker-modelarts/modelarts_23_0219.html.
title: Huawei ModelArts inference
managed: true
account: {name: ma-user, uid: 1000, group: ma-group, gid: 100, home: /home/ma-user}
workdir: /home/ma-user
arch: {ascend: arm64}
arch_names: {amd64: X86_64, arm64: AARCH64}
mounted_over: [/usr/local/nvidia, /usr/local/Ascend/driver]
# Huawei Cloud allows 50 GB, and its copy at Open Telekom Cloud 30. The port is the one of their examples. A health check
# and a handler for SIGTERM are optional; they serve rolling upgrades.
advised_image_bytes: 30000000000
max_image_bytes: 50000000000
docker_manifests_only: true
service: {port: 8080, health_path: /health, stop_seconds: 90}
ports: [8080]
