"""Times the RGB GGX BRDF beside torch.compile and Mitsuba 3, in one run.

Needs `pip install torch mitsuba`; without Mitsuba it is left out. Every contender gets arrays
in its own layout on the device, and allocates its result. Mitsuba's masking is separable and its
Fresnel term is a conductor's, so its values differ; PyTorch's are checked against ours.
"""

import argparse
import importlib.util

import numpy as np

import glintkit as gk
from glintkit.bench.runner import median_seconds
from glintkit.bench.workloads import cone

ALPHA, F0 = 0.25, (1.0, 0.8, 0.3)


def torch_brdf(light, view, f0):
    light, view = (w / w.norm(dim=-1, keepdim=True) for w in (light, view))
    h = light + view
    h = h / h.norm(dim=-1, keepdim=True)
    lz, vz, hz, a2 = light[..., 2:], view[..., 2:], h[..., 2:], ALPHA**2
    ndf = a2 / (np.pi * (hz * hz * (a2 - 1) + 1) ** 2)
    masking = lz * (vz * vz * (1 - a2) + a2).sqrt() + vz * (lz * lz * (1 - a2) + a2).sqrt()
    fresnel = f0 + (1 - f0) * (1 - (view * h).sum(-1, keepdim=True)) ** 5
    return ndf * 0.5 / masking * fresnel


def time_torch_and_ours(light, view, device):
    import torch

    wait = torch.cuda.synchronize if device == "cuda" else lambda: None
    tensors = [
        torch.tensor(array, dtype=torch.float32, device=device) for array in (light, view, F0)
    ]
    arrays = tensors[:2] if device == "cuda" else (light, view)
    ggx, compiled = gk.GGX(alpha=ALPHA, f0=F0), torch.compile(torch_brdf, dynamic=False)
    out = ggx.brdf(*arrays, device=device)
    torch.testing.assert_close(
        torch.as_tensor(out)[:99], compiled(*tensors)[:99], rtol=1e-3, atol=0
    )
    return {
        "glintkit": median_seconds(lambda: ggx.brdf(*arrays, device=device), wait),
        "glintkit with out=": median_seconds(
            lambda: ggx.brdf(*arrays, device=device, out=out), wait
        ),
        "torch.compile": median_seconds(lambda: compiled(*tensors), wait),
    }


def time_mitsuba(light, view, device):
    import drjit as dr
    import mitsuba as mi

    mi.set_variant("cuda_ad_rgb" if device == "cuda" else "llvm_ad_rgb")
    bsdf = mi.load_dict(
        {
            "type": "roughconductor",
            "distribution": "ggx",
            "alpha": ALPHA,
            "eta": {"type": "rgb", "value": (0.2, 0.4, 1.4)},
            "k": {"type": "rgb", "value": (3.4, 2.4, 1.8)},
        }
    )
    lights, views = (mi.Vector3f(np.ascontiguousarray(w.reshape(-1, 3).T)) for w in (light, view))
    dr.eval(lights, views)

    def work():
        hit = dr.zeros(mi.SurfaceInteraction3f)
        if light.ndim == 3:
            outgoing, hit.wi = dr.repeat(lights, len(view)), dr.tile(views, len(light))
        else:
            outgoing, hit.wi = lights, views
        dr.eval(bsdf.eval(mi.BSDFContext(), hit, outgoing))

    return {"Mitsuba 3": median_seconds(work, dr.sync_thread)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "cuda"])
    device = parser.parse_args().device
    rng = np.random.default_rng(0)
    light, view = (cone(rng, 3840 * 2176).astype(np.float32) for _ in range(2))
    side = 16384 if device == "cuda" else 4096
    workloads = {
        f"{len(light):,} pairs": (light, view),
        f"{side:,} x {side:,}": (light[:side, None], view[:side]),
    }
    for name, arrays in workloads.items():
        seconds = time_torch_and_ours(*arrays, device)
        if importlib.util.find_spec("mitsuba"):
            seconds |= time_mitsuba(*arrays, device)
        samples = np.broadcast(*arrays).size / 3
        speeds = ", ".join(f"{who} {samples / time / 1e9:.3g}" for who, time in seconds.items())
        print(f"{name}, billions a second: {speeds}")


if __name__ == "__main__":
    main()
