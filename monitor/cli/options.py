"""The options and steps that commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeVar

import typer

from monitor.errors import UsageError

if TYPE_CHECKING:
    from monitor.store.versions import Version
    from monitor.store.workspace import Workspace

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


T = TypeVar("T")


def locked(workspace: "Workspace", site: str, work: Callable[[], T]) -> T:
    """After any check of the site that is running."""
    import asyncio

    from monitor.cli import output

    async def in_turn() -> T:
        async with workspace.site_lock(site):
            return work()

    with output.progress(f"Waiting for {site}"):
        return asyncio.run(in_turn())


def show_report(workspace: "Workspace", version: "Version") -> None:
    from monitor.cli import output

    if path := workspace.report_path(workspace.versions.by_id(version.id).report):
        output.say(f"Report: {path}")


def read_page(path: Path) -> str:
    from monitor.pages.documents import source_of
    from monitor.pages.page import MAX_BYTES

    if path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is larger than {MAX_BYTES // 1_000_000} MB")
    return source_of(path.read_bytes())[1]


def logged_sites(workspace: "Workspace", wanted: list[str] | None) -> list[str]:
    """A site that has left the config keeps its history, and can still be asked for by name."""
    configured = workspace.config.site_names([name for name in wanted or () if not workspace.versions.latest(name)])
    return wanted or configured
