"""Alerts as JSON, for programs."""

from collections.abc import Sequence

import httpx

from monitor.alerts.failure import ANSWER_SECONDS, Failure
from monitor.alerts.messages import Alert, subject


async def post(url: str, alerts: Sequence[Alert]) -> Failure | None:
    message = {"title": subject(alerts), "alerts": [each.as_json() for each in alerts]}
    try:
        async with (
            httpx.AsyncClient(timeout=ANSWER_SECONDS) as client,
            client.stream("POST", url, json=message) as answer,
        ):
            status = answer.status_code
    except httpx.ReadTimeout:
        return Failure("the webhook did not answer in time", "unanswered")
    except (httpx.HTTPError, httpx.InvalidURL):
        return Failure("the webhook could not be reached", "unavailable")
    return None if status < 300 else Failure(f"the webhook answered HTTP {status}", "unavailable")
