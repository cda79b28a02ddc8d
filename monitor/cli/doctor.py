"""`recordmon doctor`."""

import typer

from monitor.cli.options import ConfigOption, JsonOption, config_path
from monitor.cli.pipes import say_json


def doctor(as_json: JsonOption = False, config: ConfigOption = None) -> None:
    """Check the browser, config, wrappers, database and alert targets."""
    import asyncio

    from monitor.cli import output
    from monitor.manage.diagnosis import examine

    async def show_each() -> bool:
        has_failed = False
        async for finding in examine(config_path(config)):
            has_failed |= finding.status == "failed"
            if as_json:
                say_json(vars(finding))
            else:
                output.say(output.status(finding.status), output.safe(f"{finding.subject}:", "bold"), finding.message)
        return has_failed

    raise typer.Exit(int(asyncio.run(show_each())))
