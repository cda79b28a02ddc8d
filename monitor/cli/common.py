"""The options that commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

if TYPE_CHECKING:
    from monitor.config import Config, Needs
    from monitor.store.workspace import Workspace

ConfigOption = Annotated[
    Path | None, typer.Option("--config", help="The workspace's config file. [default: config.toml]")
]
SiteOption = Annotated[str, typer.Option("--site", help="The site's name in the config.")]
AnySiteOption = Annotated[list[str] | None, typer.Option("--site", help="Only this site. Repeatable.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON lines, and nothing else on standard output.")]
LogFormat = Annotated[Literal["text", "json"], typer.Option("--log-format", help="Readable lines, or JSON lines.")]
PageOption = Annotated[
    Path | None, typer.Option("--page", exists=True, dir_okay=False, help="A saved page, in place of a fetch.")
]

chosen: dict[str, Path | None] = {"config": None}  # --config may also stand before the command


def config_path(option: Path | None) -> Path:
    path = option or chosen["config"] or Path("config.toml")
    return path / "config.toml" if path.is_dir() else path


def open_workspace(option: "Path | Config | None", needs: "Needs" = "all", log_format: str = "text") -> "Workspace":
    from monitor.cli.logs import start_logging
    from monitor.config import Config, load_config
    from monitor.store.workspace import Workspace

    workspace = Workspace(option if isinstance(option, Config) else load_config(config_path(option), needs))
    start_logging(lambda text: workspace.config.secrets.hide(text), log_format)
    return workspace
