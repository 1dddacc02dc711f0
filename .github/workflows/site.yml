name: site

# In the repository's settings, set the source of Pages to "GitHub Actions".
on:
  push:
    branches: [main]
    paths: [README*.md, docs/**, mkdocs.yml, scripts/site_pages.py]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: site

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: scripts/setup docs && .venv/bin/mkdocs build
      - uses: actions/upload-pages-artifact@v5
        with: {path: site}

  deploy:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
