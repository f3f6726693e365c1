"use strict";
const settings = JSON.parse(document.getElementById("settings").textContent);
const canvas = document.querySelector("canvas");
const form = document.querySelector("form");
const statusLine = document.getElementById("status");

const VERTEX = `#version 300 es
void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 0.0, 1.0); }`;
const SCENE = { width: 4.7, height: 2.2 };
const FIRST_LIGHT = [-0.45, 0.5]; // azimuth and elevation, in radians
const ZOOM_FOCUS = [1.6, -0.45]; // on the panel, clear of its highlight

// The values of the shader's uniforms that sliders set, and the zoom.
const fields = {};
let light = [...FIRST_LIGHT];
let focus = [...ZOOM_FOCUS];
let gl = null;
let program = null;
let isQueued = false;

function rangeSlider(label, field, low, high, step, start, valueOf = (x) => x) {
  const steps = [];
  for (let n = 0; low + n * step <= high + step / 2; ++n) {
    const value = valueOf(low + n * step);
    steps.push({ text: String(Number(value.toPrecision(3))), fields: { [field]: value } });
  }
  return { label, steps, start: Math.round((start - low) / step) };
}

function addSlider({ label, steps, start }) {
  const row = document.createElement("label");
  const input = document.createElement("input");
  const output = document.createElement("output");
  Object.assign(input, { type: "range", name: label, max: steps.length - 1, defaultValue: start });
  input.addEventListener("input", () => {
    const step = steps[input.valueAsNumber];
    output.value = step.text;
    Object.assign(fields, step.fields);
    redraw();
  });
  row.append(label, input, output);
  form.lastElementChild.before(row);
}

function reset() {
  form.reset();
  light = [...FIRST_LIGHT];
  focus = [...ZOOM_FOCUS];
  for (const input of form.querySelectorAll("input")) input.dispatchEvent(new Event("input"));
}

// A CSS pixel's width in the scene, before the zoom.
function widestPixel() {
  return Math.max(SCENE.width / canvas.clientWidth, SCENE.height / canvas.clientHeight);
}

// The zoom keeps its focus in place on the screen.
function centre() {
  return focus.map((x) => x * (1 - 1 / fields.zoom));
}

function draw() {
  isQueued = false;
  if (!program || !canvas.clientWidth) return;
  const ratio = Math.min(devicePixelRatio, 2);
  const size = [canvas.clientWidth, canvas.clientHeight].map((x) => Math.round(x * ratio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const [azimuth, elevation] = light;
  const level = Math.cos(elevation);
  const uniforms = {
    ...fields,
    size,
    centre: centre(),
    pixel: widestPixel() / (ratio * fields.zoom),
    uv_per_unit: settings.pixelSizeUv / widestPixel(),
    key_direction: [level * Math.sin(azimuth), Math.sin(elevation), level * Math.cos(azimuth)],
    exposure: settings.gain * fields.exposure,
  };
  for (const [name, value] of Object.entries(uniforms)) {
    const values = [value].flat();
    gl[`uniform${values.length}fv`](gl.getUniformLocation(program, name.replace(".", "_")), values);
  }
  gl.viewport(0, 0, ...size);
  gl.drawArrays(gl.TRIANGLES, 0, 3);
  const pixel = (settings.pixelSizeUv * (settings.uvSizeMm ?? 1)) / fields.zoom;
  statusLine.textContent = `A pixel is ${pixel.toPrecision(2)} ${settings.uvSizeMm ? "mm" : "UV units"}.`;
  canvas.dataset.frames = Number(canvas.dataset.frames ?? 0) + 1;
}

function redraw() {
  if (!isQueued) requestAnimationFrame(draw);
  isQueued = true;
}

async function loadLut({ width, height, gzip }) {
  const packed = new Blob([Uint8Array.from(atob(gzip), (c) => c.charCodeAt(0))]);
  const stream = packed.stream().pipeThrough(new DecompressionStream("gzip"));
  const halves = new Uint16Array(await new Response(stream).arrayBuffer());
  gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 2);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB16F, width, height, 0, gl.RGB, gl.HALF_FLOAT, halves);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
}

async function start() {
  gl = canvas.getContext("webgl2", { antialias: false, depth: false, preserveDrawingBuffer: true });
  if (!gl) return;
  const linked = gl.createProgram();
  let log = "";
  for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX], [gl.FRAGMENT_SHADER, settings.shader]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(linked, shader);
    log += gl.getShaderInfoLog(shader);
  }
  gl.linkProgram(linked);
  if (!gl.getProgramParameter(linked, gl.LINK_STATUS)) {
    statusLine.textContent = `The shader did not compile: ${log}${gl.getProgramInfoLog(linked)}`;
    return;
  }
  if (settings.lut) await loadLut(settings.lut);
  gl.useProgram(linked);
  program = linked;
  redraw();
}

function turnLight(right, up) {
  light = [light[0] + right, Math.max(-1.5, Math.min(light[1] + up, 1.5))];
  redraw();
}

let pointer = null;
canvas.addEventListener("pointerdown", (event) => {
  canvas.setPointerCapture(event.pointerId);
  pointer = event;
});
canvas.addEventListener("pointermove", (event) => {
  if (!canvas.hasPointerCapture(event.pointerId)) return;
  const perPixel = widestPixel() / Math.sqrt(fields.zoom);
  turnLight((event.clientX - pointer.clientX) * perPixel, (pointer.clientY - event.clientY) * perPixel);
  pointer = event;
});
canvas.addEventListener("keydown", (event) => {
  const way = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] }[event.key];
  if (!way) return;
  event.preventDefault();
  turnLight(0.02 * way[0], 0.02 * way[1]);
});
canvas.addEventListener("wheel", (event) => {
  // Inside another page, the wheel scrolls that page until the picture has been clicked.
  if (window !== top && document.activeElement !== canvas) return;
  event.preventDefault();
  const offset = [event.offsetX - canvas.clientWidth / 2, canvas.clientHeight / 2 - event.offsetY];
  if (fields.zoom === 1) focus = offset.map((x) => x * widestPixel());
  form.elements.zoom.valueAsNumber -= Math.sign(event.deltaY);
  form.elements.zoom.dispatchEvent(new Event("input"));
}, { passive: false });

// A browser keeps only so many contexts, which a long notebook exceeds. A click brings one back.
canvas.addEventListener("webglcontextlost", () => {
  program = null;
  statusLine.textContent = "The browser has paused this view. Click it to go on.";
  canvas.addEventListener("click", () => location.reload());
});

[
  ...settings.sliders,
  rangeSlider("light_radius_deg", "key_radius_deg", 0, 25, 0.5, 1.5),
  rangeSlider("environment", "environment", 0, 3, 0.1, 1),
  rangeSlider("exposure", "exposure", -4, 6, 0.25, 0, (stops) => 2 ** stops),
  rangeSlider("zoom", "zoom", 0, 6, 0.25, 0, (octaves) => 2 ** octaves),
].forEach(addSlider);
form.lastElementChild.addEventListener("click", reset);
reset();
new ResizeObserver(redraw).observe(canvas);
// Compiling takes a moment, so it waits until the picture is in view.
new IntersectionObserver((entries, observer) => {
  if (!entries.some((entry) => entry.isIntersecting)) return;
  observer.disconnect();
  start();
}).observe(canvas);
