"""`recordmon serve`."""

from functools import partial

from monitor.cli.options import ConfigOption, LogFormat, config_path, open_workspace


def serve(log_format: LogFormat = "text", config: ConfigOption = None) -> None:
    """Check every site on its schedule and serve the dashboard, until stopped."""
    import asyncio

    from monitor.cli import logs, output
    from monitor.serve.daemon import Daemon
    from monitor.store.files import copy_example

    path = config_path(config)
    others = (each for each in path.parent.glob("[!.]*") if each.suffix != ".log")
    if path.parent.is_dir() and not any(others):  # in any other folder, a missing config is likelier a mistake
        copy_example(path)
    with open_workspace(config, "serving", log_format) as workspace:
        show = logs.log_outcome if log_format == "json" else partial(output.show_outcome, timed=True)
        asyncio.run(Daemon(workspace, show).serve())
