"""The files that a Python package index offers."""

from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from pypi_simple import ACCEPT_JSON_PREFERRED, DistributionPackage, ProjectPage, UnsupportedContentTypeError

from envbuild.errors import Unavailable
from envbuild.secrets import redact
from envbuild.store.http import Forbidden, Http, NotFound


def offered(http: Http, index: str, flat: bool, project: str) -> list[DistributionPackage]:
    """Empty if the index does not know the project. A flat index lists other projects' files too."""
    url = f"{index}/" if flat and not index.endswith(".html") else index if flat else f"{index}/{project}/"
    if url.startswith("file:"):
        return _in_folder(Path(url2pathname(urlsplit(url).path)), url, project)
    try:
        files = ProjectPage.from_response(http.page(url, ACCEPT_JSON_PREFERRED), project).packages
    except NotFound:
        return []
    except Forbidden:
        if urlsplit(url).username:
            raise
        return []  # how an index in an object store says 404
    except (UnsupportedContentTypeError, ValueError) as error:
        raise Unavailable(redact(f"{url} is not a package index page: {error}"), "check the index's address") from None
    own = urlsplit(url)
    for file in files:
        parts = urlsplit(file.url)
        if parts.netloc == own.netloc.rpartition("@")[2]:  # the index's login holds for its own host alone
            file.url = parts._replace(netloc=own.netloc).geturl()
    return files


def _in_folder(folder: Path, url: str, project: str) -> list[DistributionPackage]:
    if (folder / "index.html").is_file():
        return ProjectPage.from_html(project, (folder / "index.html").read_bytes(), url).packages
    links = "".join(f'<a href="{path.as_uri()}">{path.name}</a>' for path in sorted(folder.glob("*.*")))
    return ProjectPage.from_html(project, links).packages
