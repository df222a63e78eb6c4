"""Recipes: YAML files that may extend one another, with key=value overrides and typed settings."""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigKeyError, MissingMandatoryValue, OmegaConfBaseException

from uw_depth_ros.errors import InputError
from uw_depth_ros.limits import SETTINGS_MB, read_bounded

RECIPES = Path(__file__).parent / "recipes"
SHIPPED_WEIGHTS = RECIPES.with_name("weights")
Settings = TypeVar("Settings")

OmegaConf.register_resolver("shipped", lambda name: str(SHIPPED_WEIGHTS / name), replace=True)


@dataclass(frozen=True)
class Recipe:
    name: str
    job: str
    about: str
    layers: tuple[dict[str, Any], ...]
    """The settings of each file, the most basic first."""

    def settings(self, schema: type[Settings], overrides: Sequence[str] = ()) -> Settings:
        """Fill the job's dataclass. A key that it lacks, or a value of the wrong type, is an error."""
        try:
            merged = cast(DictConfig, OmegaConf.merge(OmegaConf.structured(schema), *self.layers))
            for override in overrides:
                _apply(merged, override)
            return cast(Settings, OmegaConf.to_object(merged))
        except MissingMandatoryValue as error:
            raise InputError(f"{self.name} needs {error.full_key}=VALUE") from error
        except ConfigKeyError as error:
            raise InputError(f"{self.name} has no setting {error.full_key}") from error
        except OmegaConfBaseException as error:
            raise InputError(f"{self.name}: {error.full_key}: {str(error).splitlines()[0]}") from error


def shipped_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(RECIPES.glob("*.yaml"), key=lambda path: path.stem)}


def load_recipe(name_or_path: str, folder: Path = Path(), children: tuple[Path, ...] = ()) -> Recipe:
    path = shipped_recipes().get(name_or_path, folder / name_or_path).resolve()
    if not path.is_file():
        raise InputError(f"{name_or_path}: no such recipe; `uw-train --list` shows the shipped ones")
    if path in children:
        raise InputError(f"{path}: this recipe extends itself")
    try:
        loaded = OmegaConf.load(io.BytesIO(read_bounded(path, SETTINGS_MB)))
    except (yaml.YAMLError, OmegaConfBaseException, OSError) as error:
        raise InputError(f"{path}: not a valid recipe: {error}") from error
    layer = cast(dict[str, Any], OmegaConf.to_container(loaded)) if isinstance(loaded, DictConfig) else {}
    about = str(layer.pop("about", ""))
    if "extends" in layer:
        parent = load_recipe(str(layer.pop("extends")), path.parent, (*children, path))
        return Recipe(path.stem, str(layer.pop("job", parent.job)), about, (*parent.layers, layer))
    if "job" not in layer:
        raise InputError(f"{path}: a recipe needs a line `extends: RECIPE` or `job: JOB`")
    return Recipe(path.stem, str(layer.pop("job")), about, (layer,))


def _apply(settings: DictConfig, override: str) -> None:
    key, equals, text = override.partition("=")
    if not equals:
        raise InputError(f"{override}: an override is written key=value")
    # Text stays text, so a path may hold '#', ':' or '${'. The schema converts numbers and booleans.
    value: Any = text.replace("${", r"\${")
    if OmegaConf.is_list(OmegaConf.select(settings, key)):
        value = [item.strip() for item in value.strip("[]").split(",") if item.strip()]
    branch = OmegaConf.create()
    OmegaConf.update(branch, key, value)
    settings.merge_with(branch)
