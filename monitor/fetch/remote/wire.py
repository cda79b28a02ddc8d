"""All that passes through Redis. It is JSON, so that reading it runs no code."""

import zlib
from typing import Any, Literal

from dramatiq.brokers.redis import RedisBroker
from pydantic import BaseModel, ConfigDict
from redis import Redis as BlockingRedis
from redis.asyncio import Redis

from monitor.errors import Blocked, PageError, Unreachable
from monitor.fetch.job import Job
from monitor.verify.inputs import Fetched

QUEUE = ACTOR = "fetch"
ALIVE = "recordmon:alive"  # any worker renews it
NO_WORKER = "no worker is alive; start one with `recordmon worker`"
QUEUED, RUNNING = b"queued", b"running"
LEASE_SECONDS = 6  # after which a job, or all the workers, count as dead
ERRORS = {kind.__name__: kind for kind in (PageError, Blocked, Unreachable)}
_TIMEOUTS: dict[str, Any] = {"socket_connect_timeout": 3, "socket_timeout": 10}


class _Message(BaseModel):
    model_config = ConfigDict(arbitrary_types_allowed=True, ser_json_bytes="base64", val_json_bytes="base64")


class Order(_Message):
    id: str
    reply_to: str
    name: str
    site: dict[str, Any]  # as the config has it, with ${NAME} in place of each secret
    job: Job


class Reply(_Message):
    id: str
    kind: Literal["turn", "done"]  # it asks for the host, or has ended
    notes: list[tuple[bool, str | None]] = []  # how its requests went
    fetched: Fetched | None = None
    error: tuple[str, str] | None = None

    def packed(self) -> bytes:
        return zlib.compress(self.model_dump_json().encode(), 1)

    @staticmethod
    def unpacked(data: bytes) -> "Reply":
        return Reply.model_validate_json(zlib.decompress(data))


def lease_key(id: str) -> str:
    return f"recordmon:job:{id}"


def turn_key(id: str) -> str:
    return f"recordmon:turn:{id}"


def connect(url: str) -> tuple[Any, RedisBroker]:
    broker = RedisBroker(client=BlockingRedis.from_url(url, **_TIMEOUTS), namespace="recordmon", middleware=[])  # type: ignore[no-untyped-call]
    return Redis.from_url(url, max_connections=10_000, **_TIMEOUTS), broker


async def push(redis: Any, key: str, value: bytes | str) -> None:
    """What nobody collects is gone within minutes."""
    await redis.pipeline(transaction=False).rpush(key, value).expire(key, 300).execute()
