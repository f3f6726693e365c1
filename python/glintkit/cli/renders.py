"""The command that renders a material."""

from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from typer import Option
from typer.core import TyperCommand

from glintkit.cli.options import (
    Changes,
    Device,
    FittedLut,
    SourceName,
    explain_fallback,
    named_texts,
    number_list,
    settings_of,
)


class RenderCommand(TyperCommand):
    """Its help ends with lists that need NumPy, and so are made only when it is shown."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from glintkit.lobes import Glint
        from glintkit.materials import KINDS, PRESETS, Material

        shared = Material._parameter_names()
        names = {"any material": [name for name in shared if name != "glint"]}
        for label, kind in KINDS.items():
            names[label] = [name for name in kind._parameter_names() if name not in shared]
        names["with glints"] = [name for name in Glint._parameter_names() if name not in shared]
        with formatter.section("Presets"):
            formatter.write_text(", ".join(PRESETS))
        with formatter.section("Names for --set"):
            formatter.write_dl([(label, ", ".join(each)) for label, each in names.items()])


def _lights(distant: list[str], point: list[str], flash: bool) -> list[Any] | None:
    from glintkit.scene import DistantLight, PointLight

    lights: list[Any] = [PointLight()] if flash else []
    for option, kind, texts in (("--light", DistantLight, distant), ("--point", PointLight, point)):
        for text in texts:
            place, _, intensity = text.partition(":")
            lights.append(
                kind(number_list(option, place), number_list(option, intensity or "1", True))
            )
    return lights or None


def _size(text: str) -> dict[str, int]:
    sides = text.lower().split("x")
    if len(sides) > 2 or not all(side.strip().isdecimal() for side in sides):
        raise ValueError(f"--size takes WIDTH or WIDTHxHEIGHT, not '{text}'")
    # int() refuses a very long text, in words meant for programmers.
    return {"width": int(Decimal(sides[0])), "height": int(Decimal(sides[-1]))}


def render(
    source: SourceName,
    output: Annotated[
        Path,
        Option(
            "--output",
            "-o",
            metavar="FILE",
            help="A .png or .exr; with --frames, also .gif, .webp or name_###.exr.",
        ),
    ],
    changes: Changes = None,
    maps: Annotated[
        list[str] | None,
        Option("--map", metavar="NAME=FILE", help="A parameter's image, over one UV unit."),
    ] = None,
    shape: Annotated[
        str, Option(metavar="sphere|plane", help="What the material is shown on.")
    ] = "sphere",
    size: Annotated[
        str | None,
        Option(metavar="WxH", help="In pixels: by default 512, or 256 for each tile of a sheet."),
    ] = None,
    fov: Annotated[float, Option(metavar="DEG", help="The horizontal field of view.")] = 30,
    tilt: Annotated[
        float, Option(metavar="DEG", help="Tilt the plane, so that its top recedes.")
    ] = 0,
    uv_width: Annotated[
        float | None,
        Option(
            metavar="UV",
            help="UV units across the image: by default 1, or as in a fit's photograph.",
        ),
    ] = None,
    light: Annotated[
        list[str] | None,
        Option(metavar="X,Y,Z[:R,G,B]", help="Towards a distant light, and its intensity."),
    ] = None,
    point: Annotated[
        list[str] | None, Option(metavar="X,Y,Z[:R,G,B]", help="A point light.")
    ] = None,
    flash: Annotated[bool, Option("--flash", help="A point light at the lens.")] = False,
    environment: Annotated[
        str | None, Option(metavar="FILE|studio", help="A latitude-longitude HDR or EXR.")
    ] = None,
    environment_turn: Annotated[
        float, Option(metavar="DEG", help="Turn the environment about the vertical.")
    ] = 0,
    environment_intensity: Annotated[
        float, Option(metavar="SCALE", help="A factor on the environment's light.")
    ] = 1,
    samples: Annotated[
        int, Option(metavar="N", help="Samples of the environment, for each lobe.")
    ] = 32,
    background: Annotated[
        str | None, Option(metavar="R,G,B", help="A colour to show in place of the environment.")
    ] = None,
    supersample: Annotated[int, Option(metavar="N", help="Rays along each side of a pixel.")] = 1,
    slope_filter: Annotated[
        bool, Option("--slope-filter", help="Steady glints on tight curves.")
    ] = False,
    exposure: Annotated[
        float, Option(metavar="STOPS", help="Brighten the image, or darken it.")
    ] = 0,
    frames: Annotated[int | None, Option(metavar="N", help="Animate the light.")] = None,
    sweep: Annotated[float, Option(metavar="DEG", help="How far the light swings.")] = 40,
    sheet: Annotated[
        bool, Option("--sheet", help="A contact sheet over density and roughness.")
    ] = False,
    densities: Annotated[
        str | None, Option(metavar="A,B,...", help="The sheet's log densities.")
    ] = None,
    roughnesses: Annotated[
        str | None, Option(metavar="A,B,...", help="The sheet's roughnesses.")
    ] = None,
    slopes: Annotated[
        bool, Option("--slopes", help="Plot one pixel's distribution over slope.")
    ] = False,
    lut: FittedLut = None,
    device: Device = "auto",
) -> None:
    """Render a material on a sphere or a plane. Without lights, it stands in a studio."""
    from glintkit import rendering
    from glintkit.files import check_outputs, checked_suffix, replacing
    from glintkit.inputs import note_inputs
    from glintkit.scene import Scene

    axes = {
        name: number_list(option, text)
        for name, option, text in (
            ("log_densities", "--densities", densities),
            ("roughnesses", "--roughnesses", roughnesses),
        )
        if text is not None
    }
    sheet = sheet or bool(axes)
    if sheet + slopes + (frames is not None) > 1:
        raise ValueError("give only one of --frames, --sheet and --slopes")
    subject = rendering.Subject.of(source, lut).replace(**settings_of(changes))
    options: dict[str, Any] = {"shape": shape, **_size(size or ("256" if sheet else "512"))}
    scene = Scene(
        **options,
        fov_deg=fov,
        tilt_deg=tilt,
        uv_width=uv_width,
        lights=_lights(light or [], point or [], flash),
        environment=environment,
        environment_turn_deg=environment_turn,
        environment_intensity=environment_intensity,
        samples=samples,
        background=None if background is None else number_list("--background", background, True),
        supersample=supersample,
        slope_filter=slope_filter,
        maps=named_texts("--map", maps),
    )
    note_inputs(scene.files)
    if frames is None:
        check_outputs([output])
    explain_fallback(device)
    if frames is not None:
        rendering.animate(
            subject, output, scene, frames=frames, sweep_deg=sweep, exposure=exposure, device=device
        )
    elif sheet or slopes:
        checked_suffix(output, [".png"], "a figure")
        if sheet:
            figure = rendering.contact_sheet(
                subject, **axes, scene=scene, exposure=exposure, device=device
            )
        elif glint := getattr(subject.material, "glint", None):
            figure = glint.plot_slopes(
                footprint=subject.uv_width(scene) / scene.width, device=device
            )
        else:
            raise ValueError("--slopes plots glints, and this material has none")
        with replacing(output) as partial:
            figure.savefig(partial)
    else:
        checked_suffix(output, rendering.STILLS, "an image")
        rendering.save_image(
            output, rendering.render(subject, scene, device=device), exposure=exposure
        )
    print(f"Wrote {output}")
