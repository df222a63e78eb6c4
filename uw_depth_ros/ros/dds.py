"""The environment variables that make Fast DDS carry video."""

from collections.abc import Mapping
from importlib.metadata import distributions
from pathlib import Path

LARGE_MESSAGES = Path(__file__).parent / "profiles" / "large_messages.xml"
SHARED_MEMORY_ONLY = LARGE_MESSAGES.with_name("shared_memory_only.xml")
_PROFILE, _OLD_PROFILE = "FASTDDS_DEFAULT_PROFILES_FILE", "FASTRTPS_DEFAULT_PROFILES_FILE"
_PUBLICATION_MODE = "RMW_FASTRTPS_PUBLICATION_MODE"


def dds_defaults(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add to an environment. A user's own choices stand."""
    # A synchronous publish holds the GIL until a slow link has taken the whole cloud.
    defaults = {} if environment.get(_PUBLICATION_MODE) else {_PUBLICATION_MODE: "ASYNCHRONOUS"}
    if own := environment.get(_PROFILE):  # under the name that this release reads, too
        return defaults | {name: own for name in _names(environment) if not environment.get(name)}
    chosen = any(environment.get(name) for name in (_OLD_PROFILE, "FASTDDS_BUILTIN_TRANSPORTS"))
    if chosen or any(Path(f"DEFAULT_{name}_PROFILES.xml").exists() for name in ("FASTDDS", "FASTRTPS")):
        return defaults
    # A profile with a UDP transport of its own would undo these two settings.
    local = environment.get("ROS_LOCALHOST_ONLY") == "1"
    if environment.get("ROS_DISTRO") != "humble":  # which ignores it, so its other nodes would not find ours
        local |= environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE", "").upper() in ("LOCALHOST", "OFF")
    return defaults | profile_variables(SHARED_MEMORY_ONLY if local else LARGE_MESSAGES, environment)


def profile_variables(profile: Path, environment: Mapping[str, str]) -> dict[str, str]:
    return dict.fromkeys(_names(environment), str(profile))


def _names(environment: Mapping[str, str]) -> list[str]:
    """Releases before Kilted read only the old name, and later ones warn about it."""
    release = environment.get("ROS_DISTRO") or ("kilted" if any(distributions(name="ros-rclpy")) else "")
    return [_PROFILE] if release >= "kilted" else [_PROFILE, _OLD_PROFILE]
