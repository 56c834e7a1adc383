"""What a user may set of the simulator."""

from dataclasses import dataclass, field
from typing import Any


def _setting(default: Any, description: str, limits: tuple[float, float] | None = None) -> Any:
    return field(default=default, metadata={"help": description, "range": limits})


@dataclass(frozen=True)
class ThorConfig:
    scene: str = _setting("FloorPlan1", "An iTHOR or RoboTHOR scene's name, or a ProcTHOR house's .json or .json.gz")
    width: int = _setting(640, "Of the images", (32, 4096))
    height: int = _setting(480, "Of the images", (32, 4096))
    field_of_view: float = _setting(60.0, "Vertical, in degrees", (1.0, 179.0))
    x_display: str = _setting("", "The X display to render on, such as :0; empty for $DISPLAY")
    cloud_rendering: bool = _setting(False, "Render with Vulkan, and no X display")
    executable: str = _setting("", "A Unity build of your own; empty to download the ai2thor package's")
    download_timeout: float = _setting(1800.0, "Seconds to fetch the build in, the first time", (1.0, 86400.0))
    start_timeout: float = _setting(120.0, "Seconds to start in, or to load a scene", (1.0, 86400.0))
    action_timeout: float = _setting(30.0, "Seconds for one action", (1.0, 86400.0))
