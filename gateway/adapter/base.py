"""What an adapter offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from gateway.adapter.settings import SourceConfig
from gateway.model import Ignored, Inbound, Receipt, Request

Normalized = list[Inbound] | Ignored
ConfigT = TypeVar("ConfigT", bound=SourceConfig)


@dataclass(frozen=True)
class Site:
    """Settings of the whole gateway that an adapter may need."""

    hostname: str = "localhost"
    authserv_id: str | None = None


class Adapter(ABC, Generic[ConfigT]):
    """One configured source. Instances are pickled for the parser process, so they hold only their settings."""

    config_model: type[ConfigT]
    # The rest of a working `[sources.NAME]` table, beside `type` and `secret`. Sources of the default install use it.
    example_config: ClassVar[dict[str, Any]] = {}
    # False for an adapter that the API feeds, having checked a key: it has no `[sources]` table and no `/in/` route.
    takes_http: ClassVar[bool] = True

    def __init__(self, name: str, config: ConfigT, site: Site) -> None:
        self.name = name
        self.config = config
        self.site = site

    @abstractmethod
    def verify(self, request: Request, now: float) -> None:
        """Raises `Unauthorized` unless this HTTP request is the sender's. Does no I/O."""

    @abstractmethod
    def normalize(self, request: Request) -> Normalized:
        """Reads a verified request. Does no I/O, and gives the same answer each time: a replay calls it again.

        Raises `Malformed` if the body is not what it claims to be, and `MappingError` if the config does not fit it.
        Headers that hold credentials are hidden by now.
        """

    @abstractmethod
    def sample(self, content: bytes | None, now: float) -> Request:
        """A signed request as the real sender would make it: of `content`, or of a new example that opens a task."""

    def accepts(self, recipient: str) -> bool:
        """Whether SMTP mail for this address belongs to this source."""
        return False

    def answer(self, request: Request, receipt: Receipt) -> dict[str, Any]:
        """Fields that the sender needs in the 200 answer, beside the receipt's."""
        return {}

    def salvage(self, request: Request, problem: str) -> Normalized | None:
        """What to make of a request that broke `normalize` or ran out of time. With None, it is kept as `failed`."""
        return None
