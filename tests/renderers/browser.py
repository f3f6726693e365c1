"""Chromium, without a display or a network, with WebGL 2 on SwiftShader."""

import base64
import io
from contextlib import contextmanager

import numpy as np
from exported_shader import VERTEX
from PIL import Image
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE_S = 240
_SWITCHES = (
    *("--headless", "--no-sandbox", "--disable-dev-shm-usage", "--use-angle=swiftshader"),
    *("--enable-unsafe-swiftshader", "--host-resolver-rules=MAP * ~NOTFOUND"),
    "--disable-gpu-watchdog",  # a busy machine is slow to compile, and is not hung
)
_DRAW = """
const [vertex, fragment, [width, height], textures] = arguments;
const gl = (window.gl ??= document.createElement("canvas").getContext("webgl2"));
gl.getExtension("EXT_color_buffer_float");
const program = gl.createProgram();
for (const [kind, source] of [[gl.VERTEX_SHADER, vertex], [gl.FRAGMENT_SHADER, fragment]]) {
  const shader = gl.createShader(kind);
  gl.shaderSource(shader, "#version 300 es\\n" + source);
  gl.compileShader(shader);
  if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw Error(gl.getShaderInfoLog(shader));
  gl.attachShader(program, shader);
}
gl.linkProgram(program);
gl.useProgram(program);
const texture = (unit, width, height, floats) => {
  const made = gl.createTexture();
  gl.activeTexture(gl.TEXTURE0 + unit);
  gl.bindTexture(gl.TEXTURE_2D, made);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, width, height, 0, gl.RGBA, gl.FLOAT, floats);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
  return made;
};
gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
const target = texture(15, width, height, null);
gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, target, 0);
textures.forEach(([name, width, height, text], unit) => {
  const bytes = Uint8Array.from(atob(text), (c) => c.charCodeAt(0));
  texture(unit, width, height, new Float32Array(bytes.buffer));
  gl.uniform1i(gl.getUniformLocation(program, name), unit);
});
gl.viewport(0, 0, width, height);
gl.drawArrays(gl.TRIANGLES, 0, 3);
const pixels = new Float32Array(4 * width * height);
gl.readPixels(0, 0, width, height, gl.RGBA, gl.FLOAT, pixels);
if (gl.getError()) throw Error("WebGL gave an error");
return btoa(Array.from(new Uint8Array(pixels.buffer), (n) => String.fromCharCode(n)).join(""));
"""


class Browser:
    """Its `draw` is that of a driver in exported_shader.py. The rest is for the viewer."""

    def __init__(self, driver):
        self.driver, self._frames = driver, 0

    def draw(self, fragment, size, textures):
        def packed(name, pixels):
            rgba = np.pad(np.float32(pixels), ((0, 0), (0, 0), (0, 4 - pixels.shape[2])))
            return name, *pixels.shape[1::-1], base64.b64encode(rgba.tobytes()).decode()

        given = [packed(*each) for each in textures.items()]
        text = self.driver.execute_script(_DRAW, VERTEX, fragment, size, given)
        return np.frombuffer(base64.b64decode(text), "f4").reshape(*size[::-1], 4)[..., :3]

    def open(self, path, size=(560, 640)):
        self.driver.set_window_size(*size)
        self.driver.get(path.as_uri())
        self._frames = 0

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def next_picture(self):
        """The canvas, once it has been drawn again and nothing more is queued."""
        script = "return isQueued ? 0 : Number(canvas.dataset.frames ?? 0)"
        count = self.driver.execute_script
        WebDriverWait(self.driver, PATIENCE_S, 0.05).until(lambda _: count(script) > self._frames)
        self._frames, url = self.driver.execute_script(
            "return [Number(canvas.dataset.frames), canvas.toDataURL()]"
        )
        picture = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
        return np.asarray(picture.convert("RGB"), float) / 255

    def errors(self):
        return [each for each in self.driver.get_log("browser") if each["level"] == "SEVERE"]


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = "/usr/bin/chromium"
    for switch in _SWITCHES:
        options.add_argument(switch)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService("/usr/bin/chromedriver")) as driver:
        driver.command_executor.client_config.timeout = PATIENCE_S
        driver.set_script_timeout(PATIENCE_S)
        yield Browser(driver)
