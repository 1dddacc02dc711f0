"""Every generated file comes from a Jinja2 template. An unknown name is an error, and quoting is done by filters."""

from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemBytecodeCache, FileSystemLoader, StrictUndefined

from envbuild import quoting

# A GitHub workflow is full of `${{ }}`, so its template has other marks.
_ANGLE_MARKS: dict[str, Any] = {
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "block_start_string": "<%",
    "block_end_string": "%>",
}


@cache
def _environment(is_workflow: bool) -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        bytecode_cache=FileSystemBytecodeCache(),  # compiling a template takes longer than the rest of `render`
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
        **(_ANGLE_MARKS if is_workflow else {}),
    )
    environment.filters.update(
        shell=quoting.shell_words,
        json=quoting.json_text,
        dockerfile_string=quoting.dockerfile_string,
        dockerfile_variable=quoting.dockerfile_variable,
        dockerfile_array=quoting.dockerfile_array,
        dockerfile_comment=quoting.dockerfile_comment,
        yaml=quoting.yaml_text,
    )
    return environment


def render_template(path: str, /, **values: object) -> str:
    """Fill in the template at `path` below the package's folder. It lies beside the code that uses it."""
    return _environment(path.endswith("workflow.yml.j2")).get_template(path).render(values)
