"""The target web: one HTML file that draws the material live."""

from collections.abc import Mapping
from typing import Any

from glintkit.exporting.placement import Placement
from glintkit.exporting.shader import DRAWN
from glintkit.exporting.target import Files, Request, Target
from glintkit.shaders.fields import structs_of
from glintkit.shaders.viewer import viewer_page


class Web(Target):
    stem = "glintkit_viewer"
    instructions = "web.txt.jinja"
    options = frozenset({"environment"})
    writes = DRAWN

    def sections(self, placed: Placement, request: Request) -> dict[str, Any]:
        return {"parameters": {}, **structs_of(placed.material, 1.0, placed.uv_size_mm)}

    def files(self, placed: Placement, request: Request, record: Mapping[str, Any]) -> Files:
        page = viewer_page(
            placed.material,
            request.name,
            pixel_size_uv=placed.pixel_size_uv,
            uv_size_mm=placed.uv_size_mm,
            environment=request.environment,
        )
        return {f"{self.stem}.html": page}
