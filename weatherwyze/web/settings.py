"""Settings of the pages."""

from pydantic import Field

from weatherwyze.settings import FromEnvironment


class WebSettings(FromEnvironment):
    # Off by default: each tile tells its server where the dispatcher is looking.
    map_tiles: str | None = Field(None, pattern=r"^https?://[A-Za-z0-9.-]+(:[0-9]+)?/\S*\{z\}\S*$")
    map_credit: str = ""

    @property
    def tile_origin(self) -> str:
        return "/".join(self.map_tiles.split("/")[:3]) if self.map_tiles else ""
