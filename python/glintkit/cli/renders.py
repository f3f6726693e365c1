"""The command that renders a material."""

from decimal import Decimal
from pathlib import Path
from typing import Any

from typer import Argument, Option
from typer.core import TyperCommand

import glintkit as gk
from glintkit.cli.options import DEVICE, FITTED_LUT, explain_fallback, flag, option, output_path
from glintkit.cli.parsing import named_texts, number_list, settings_of
from glintkit.io.inputs import note_inputs
from glintkit.io.outputs import check_outputs, replacing
from glintkit.io.paths import checked_suffix


class RenderCommand(TyperCommand):
    """Its help ends with lists that need NumPy, and so are made only when it is shown."""

    def format_epilog(self, ctx: Any, formatter: Any) -> None:
        from glintkit.materials.lobes import GlintLobe
        from glintkit.materials.materials import KINDS

        owners = KINDS | {f"with {kind.__name__}": kind for kind in GlintLobe.__subclasses__()}
        own = {label: kind._parameter_names() for label, kind in owners.items()}
        shared = [name for name in own["paint"] if all(name in own[label] for label in KINDS)]
        names = {"any material": [name for name in shared if name != "glint"]}
        names |= {label: [name for name in own[label] if name not in shared] for label in own}
        with formatter.section("Presets"):
            formatter.write_text(", ".join(gk.PRESETS))
        with formatter.section("Names for --set"):
            formatter.write_dl([(label, ", ".join(each)) for label, each in names.items()])


def _lights(distant: list[str], point: list[str], flash: bool, radius: float) -> list[Any] | None:
    lights: list[Any] = [gk.PointLight(radius_deg=radius)] if flash else []
    options = (("--light", gk.DistantLight, distant), ("--point", gk.PointLight, point))
    for name, kind, texts in options:
        for text in texts:
            place, _, intensity = text.partition(":")
            color = number_list(name, intensity or "1", True)
            lights.append(kind(number_list(name, place), color, radius))
    return lights or None


def _size(text: str) -> dict[str, int]:
    sides = text.lower().split("x")
    if len(sides) > 2 or not all(side.strip().isdecimal() for side in sides):
        raise ValueError(f"--size takes WIDTH or WIDTHxHEIGHT, not '{text}'")
    # int() refuses a very long text, in words meant for programmers.
    return {"width": int(Decimal(sides[0])), "height": int(Decimal(sides[-1]))}


def render(
    source: str = Argument(
        help="A fit.json or its folder, a material's file, or one of the presets below."
    ),
    output: Path = output_path(
        "FILE", "A .png or .exr; with --frames, also .gif, .webp or name_###.exr."
    ),
    changes: list[str] | None = Option(
        None,
        "--set",
        metavar="NAME=VALUE",
        help="Change a parameter, named below. May be repeated.",
    ),
    maps: list[str] | None = Option(
        None, "--map", metavar="NAME=FILE", help="A parameter's image, over one UV unit."
    ),
    shape: str | None = option(
        "sphere|plane", "What the material is shown on: by default a sphere, or a plane in a zoom."
    ),
    size: str | None = option("WxH", "In pixels: by default 512, or 256 for each tile of a sheet."),
    fov: float = option("DEG", "The horizontal field of view.", 30),
    tilt: float = option("DEG", "Tilt the plane, so that its top recedes.", 0),
    uv_width: float | None = option(
        "UV", "UV units across the image: by default 1, or as in a fit's photograph."
    ),
    light: list[str] | None = option(
        "X,Y,Z[:R,G,B]", "Towards a distant light, and its intensity."
    ),
    point: list[str] | None = option("X,Y,Z[:R,G,B]", "A point light."),
    flash: bool = flag("--flash", "A point light at the lens."),
    light_radius: float = option("DEG", "Make each light a round lamp. The sun's is 0.27.", 0),
    environment: str | None = option("FILE|studio", "A latitude-longitude HDR or EXR."),
    environment_turn: float = option("DEG", "Turn the environment about the vertical.", 0),
    environment_intensity: float = option("SCALE", "A factor on the environment's light.", 1),
    samples: int = option("N", "Samples of the environment or a round lamp, for each lobe.", 32),
    background: str | None = option("R,G,B", "A colour to show in place of the environment."),
    supersample: int = option("N", "Rays along each side of a pixel.", 1),
    slope_filter: bool = flag("--slope-filter", "Steady glints on tight curves."),
    exposure: float = option("STOPS", "Brighten the image, or darken it.", 0),
    tone_curve: str = option("clip|neutral", "Clip bright light, or roll it off.", "clip"),
    zoom: float = option("FACTOR", "Magnify a plane; with --frames, zoom in and out.", 1),
    frames: int | None = option("N", "Animate the light, or the zoom."),
    sweep: float | None = option("DEG", "How far the light swings: by default 40, or 0 in a zoom."),
    sheet: bool = flag("--sheet", "A contact sheet over density and roughness."),
    densities: str | None = option("A,B,...", "The sheet's densities, as natural logs."),
    roughnesses: str | None = option("A,B,...", "The sheet's roughnesses."),
    slopes: bool = flag("--slopes", "Plot one pixel's distribution over slope."),
    model: str | None = option("flakes|glint", "Which of a fit's models; by default, the better."),
    lut: str | None = FITTED_LUT,
    device: str = DEVICE,
) -> None:
    """Render a material on a sphere or a plane. Without lights, it stands in a studio."""
    from glintkit.rendering.display import check_tone_curve
    from glintkit.rendering.stills import STILLS
    from glintkit.rendering.subject import Subject

    axes = {
        name: number_list(typed, text)
        for name, typed, text in (
            ("log_densities", "--densities", densities),
            ("roughnesses", "--roughnesses", roughnesses),
        )
        if text is not None
    }
    sheet = sheet or bool(axes)
    if sheet + slopes + (frames is not None) > 1:
        raise ValueError("give only one of --frames, --sheet and --slopes")
    if (sheet or slopes) and zoom != 1:
        raise ValueError("--sheet and --slopes take no --zoom; give a smaller --uv-width")
    check_tone_curve(tone_curve, output.suffix.lower())
    lights = _lights(light or [], point or [], flash, light_radius)
    if light_radius and not lights:
        if environment is not None:
            raise ValueError("--light-radius needs a --light, --point or --flash")
        lights, environment = [gk.DistantLight(radius_deg=light_radius)], "studio"
    if shape is None:
        shape = "sphere" if zoom == 1 else "plane"
    subject = Subject.of(source, lut, model).replace(**settings_of(changes))
    if model and not subject.fit:
        raise ValueError("a material has one model; --model is only for a fit")
    geometry: dict[str, Any] = {"shape": shape, **_size(size or ("256" if sheet else "512"))}
    scene = gk.Scene(
        **geometry,
        fov_deg=fov,
        tilt_deg=tilt,
        uv_width=uv_width,
        lights=lights,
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
    display: dict[str, Any] = {"exposure": exposure, "tone_curve": tone_curve}
    if frames is not None:
        gk.animate(
            subject,
            output,
            scene,
            frames=frames,
            sweep_deg=sweep,
            zoom=zoom,
            device=device,
            **display,
        )
    elif sheet or slopes:
        checked_suffix(output, [".png"], "a figure")
        if sheet:
            figure = gk.contact_sheet(subject, **axes, scene=scene, device=device, **display)
        elif glint := getattr(subject.material, "glint", None):
            figure = glint.plot_slopes(
                footprint=subject.uv_width(scene) / scene.width, device=device
            )
        else:
            raise ValueError("--slopes plots glints, and this material has none")
        with replacing(output) as partial:
            figure.savefig(partial)
    else:
        checked_suffix(output, STILLS, "an image")
        gk.save_image(output, gk.render(subject, scene, zoom=zoom, device=device), **display)
    print(f"Wrote {output}")
