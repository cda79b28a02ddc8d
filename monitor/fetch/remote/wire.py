"""All that passes through Redis. It is JSON, so that reading it runs no code."""

import zlib
from base64 import b64decode, b64encode
from typing import Any

from dramatiq import Middleware
from dramatiq.brokers.redis import RedisBroker
from dramatiq.results.backends.redis import RedisBackend
from pydantic import BaseModel, ConfigDict
from redis import Redis as BlockingRedis
from redis.asyncio import Redis

from monitor.errors import Blocked, PageError, Unreachable
from monitor.fetch.job import Job
from monitor.verify.inputs import Fetched

QUEUE = ACTOR = "fetch"
ALIVE = "recordmon:alive"  # any worker renews it; Dramatiq's heartbeats do not tell workers from senders
NO_WORKER = "no worker is alive; start one with `recordmon worker`"
DEAD_SECONDS = 6  # of silence, after which a worker counts as dead
KEPT_SECONDS = 300  # what nobody collects
MOST_TRIES = 5
WANTED = "wanted"  # a field of a job's ticket
ERRORS = {kind.__name__: kind for kind in (PageError, Blocked, Unreachable)}
_TIMEOUTS: dict[str, Any] = {"socket_connect_timeout": 3, "socket_timeout": 10}

Note = tuple[bool, str | None]  # how a request went


class _Message(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True, ser_json_bytes="base64", val_json_bytes="base64")


class Order(_Message):
    name: str
    site: dict[str, Any]  # as the config has it, with ${NAME} in place of each secret
    job: Job


class Result(_Message):
    notes: list[Note] = []
    fetched: Fetched | None = None
    error: tuple[str, str] | None = None

    def packed(self) -> str:
        return b64encode(zlib.compress(self.model_dump_json().encode(), 1)).decode()

    @staticmethod
    def unpacked(text: str) -> "Result":
        return Result.model_validate_json(zlib.decompress(b64decode(text)))


class TurnRequest(_Message):
    """Dramatiq's rate limiters know nothing of a host's answers or its robots.txt, so `serve` gives out its turns."""

    answer_to: str
    crawl_delay: float
    notes: list[Note]


def ticket_key(id: str) -> str:
    """Dramatiq cannot withdraw a message, tell a copy, count deaths or miss what Redis has lost. A ticket can."""
    return f"recordmon:job:{id}"


def turns_key(id: str) -> str:
    return f"recordmon:turns:{id}"


def connect(url: str) -> Any:
    return Redis.from_url(url, max_connections=10_000, **_TIMEOUTS)


def results_of(url: str) -> RedisBackend:
    client = BlockingRedis.from_url(url, **_TIMEOUTS)
    return RedisBackend(client=client, namespace="recordmon:results", use_namespace_prefix_keys=True)  # type: ignore[no-untyped-call]


def broker_of(url: str, middleware: list[Middleware], recovers: bool) -> RedisBroker:
    """One that recovers looks for dead workers' messages each time it asks Redis."""
    return RedisBroker(  # type: ignore[no-untyped-call]
        client=BlockingRedis.from_url(url, **_TIMEOUTS),
        namespace="recordmon",
        middleware=middleware,
        heartbeat_timeout=1000 * DEAD_SECONDS,
        maintenance_chance=1_000_000 * recovers,
        dead_message_ttl=1000 * KEPT_SECONDS,
    )


async def push(redis: Any, key: str, value: str) -> None:
    await redis.pipeline(transaction=False).rpush(key, value).expire(key, KEPT_SECONDS).execute()
