"""An MkDocs hook: the READMEs and the changelog, which lie outside docs/, are pages of the site."""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

FRONT_PAGES = {"README.md": "index.md", "README.zh.md": "index.zh.md", "CHANGELOG.md": "changelog.md"}


def on_files(files: Files, config: MkDocsConfig) -> Files:
    for readme, page in FRONT_PAGES.items():
        text = (Path(config.config_file_path).parent / readme).read_text(encoding="utf-8").replace("](docs/", "](")
        for other, its_page in FRONT_PAGES.items():
            text = text.replace(f"]({other})", f"]({its_page})")
        files.append(File.generated(config, page, content=text))
    return files
