"""A fit's paint in the live viewer, for the report and notebooks."""

from glintkit.fitting.findings import Findings
from glintkit.shaders.viewer import viewer_fragment


def live_view(result: Findings) -> str:
    """HTML in which the photograph's name is escaped. It is empty if the fit gives no material."""
    try:
        material = result.material()
    except ValueError:
        return ""
    first = result.photographs[0]
    return viewer_fragment(
        material,
        first["name"],
        pixel_size_uv=first["pixel_size_uv"],
        uv_size_mm=first["uv_size_mm"],
    )
