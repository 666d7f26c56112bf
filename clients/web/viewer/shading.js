/* A preview's materials, by the formula of docs/previews.md. The PNG follows the same one. */
import { AdditiveBlending, Color, GLSL3, NormalBlending, RawShaderMaterial, Vector4 } from "three";

/** @typedef {import("three").Texture} Texture @typedef {import("../kilnd.js").Point} Point */
/** @typedef {{scale: number, gamma: number, least: number, styles: Record<string, string>}} Light */
/**
 * @typedef {{lightmap?: Texture, glow?: Texture, glowFactor?: Point, skyBox?: Texture[],
 *   skyColor: Point, vertexLight: boolean}} Extras What glTF's own material cannot say.
 */

const NO_STYLE = 255;

const VERTEX = /* glsl */ `
precision highp float;
uniform mat4 modelMatrix, modelViewMatrix, projectionMatrix;
uniform vec3 cameraPosition;
uniform vec4 styleValues[64];
in vec3 position;
in vec2 uv, uv1;
in vec4 _styles, _light;
in float _style_step;
out vec2 textureAt;
out vec3 sight, vertexLight;
centroid out vec2 lightAt;
flat out vec4 weights;
flat out float styleStep;

void main() {
    textureAt = uv;
    lightAt = uv1;
    vertexLight = _light.rgb;
    styleStep = _style_step;
    ivec4 styles = ivec4(_styles);
    for (int i = 0; i < 4; i++)
        weights[i] = styleValues[styles[i] >> 2][styles[i] & 3];
    sight = (modelMatrix * vec4(position, 1)).xyz - cameraPosition;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1);
}`;

const FRAGMENT = /* glsl */ `
precision highp float;
uniform sampler2D base, lightmap, glow, skyBox[6];
uniform vec4 factor;
uniform vec3 glowFactor, skyColor, curve; // the curve is scale, gamma and least
uniform float cutoff, dimming;
uniform bool lightOnly, brighten;
in vec2 textureAt;
in vec3 sight, vertexLight;
centroid in vec2 lightAt;
flat in vec4 weights;
flat in float styleStep;
out vec4 color;

vec3 side(sampler2D picture, float right, float up, float ahead) {
    vec2 edge = 0.5 / vec2(textureSize(picture, 0));
    return textureLod(picture, clamp(0.5 + 0.5 * vec2(right, -up) / ahead, edge, 1.0 - edge), 0.0).rgb;
}

vec3 sky(vec3 d) {
#if defined(SKY_BOX)
    vec3 a = abs(d);
    if (a.x >= a.y && a.x >= a.z)
        return d.x > 0.0 ? side(skyBox[0], -d.y, d.z, a.x) : side(skyBox[1], d.y, d.z, a.x);
    if (a.y >= a.z)
        return d.y > 0.0 ? side(skyBox[2], d.x, d.z, a.y) : side(skyBox[3], -d.x, d.z, a.y);
    return d.z > 0.0 ? side(skyBox[4], -d.y, -d.x, a.z) : side(skyBox[5], -d.y, d.x, a.z);
#elif defined(TEXTURED)
    return texture(base, 3.0 * normalize(d * vec3(1, 1, 3)).xy).rgb;
#else
    return skyColor;
#endif
}

vec3 light() {
#if defined(LIGHTMAP)
    vec3 sum = vec3(0);
    for (int i = 0; i < 4; i++)
        if (weights[i] > 0.0)
            sum += weights[i] * textureLod(lightmap, lightAt + vec2(float(i) * styleStep, 0), 0.0).rgb;
#elif defined(VERTEX_LIGHT)
    vec3 sum = max(vertexLight, 0.0);
#else
    vec3 sum = vec3(1.0 / curve.x);
#endif
    return max(pow(sum * curve.x, vec3(curve.y)), curve.z);
}

void main() {
#ifdef SKY
    color = vec4(sky(sight), 1);
#else
    color = factor;
    vec3 emitted = glowFactor;
#ifdef TEXTURED
    color *= texture(base, textureAt);
#endif
#ifdef GLOW
    emitted *= texture(glow, textureAt).rgb;
#endif
    if (color.a < cutoff)
        discard;
    vec3 lit = brighten ? 3.0 * light() + 0.5 : light();
    color.rgb = lightOnly ? lit / (1.0 + max(lit.r, max(lit.g, lit.b))) : color.rgb * lit + emitted;
#endif
    color.rgb *= dimming;
}`;

/** What all materials of one level share. */
export class Shading {
  /** @param {Light} light */
  constructor({ scale, gamma, least, styles }) {
    this.patterns = Object.entries(styles).filter(([, pattern]) => pattern);
    this.uniforms = {
      curve: { value: [scale, gamma, least] },
      styleValues: { value: new Float32Array(256).fill(1) },
      lightOnly: { value: false },
      brighten: { value: false },
      dimming: { value: 1 },
    };
    this.setStep(0);
  }

  /** @param {number} step Of the styles' patterns, of which there are ten a second. */
  setStep(step) {
    const values = this.uniforms.styleValues.value;
    for (const [style, pattern] of this.patterns)
      values[Number(style)] = (pattern.charCodeAt(step % pattern.length) - "a".charCodeAt(0)) / 12;
    values[NO_STYLE] = 0;
  }

  /** @param {Set<number>} styles */
  animates(styles) {
    return this.patterns.some(
      ([style, pattern]) => styles.has(Number(style)) && new Set(pattern).size > 1,
    );
  }

  /** @param {import("three").MeshStandardMaterial} loaded @param {Extras} extras */
  material(loaded, { lightmap, glow, glowFactor = [0, 0, 0], skyBox, skyColor, vertexLight }) {
    const { sky, additive } = loaded.userData;
    const features = {
      SKY: sky,
      SKY_BOX: sky && skyBox,
      TEXTURED: loaded.map,
      LIGHTMAP: lightmap,
      VERTEX_LIGHT: vertexLight,
      GLOW: glow,
    };
    const own = {
      base: loaded.map,
      lightmap,
      glow,
      skyBox: skyBox ?? [],
      factor: new Vector4(loaded.color.r, loaded.color.g, loaded.color.b, loaded.opacity),
      glowFactor,
      skyColor: new Color(...skyColor),
      cutoff: loaded.alphaTest,
    };
    const uniforms = Object.entries(own).map(([name, value]) => [name, { value }]);
    const blended = Boolean(loaded.transparent || additive);
    return new RawShaderMaterial({
      glslVersion: GLSL3,
      vertexShader: VERTEX,
      fragmentShader: FRAGMENT,
      defines: Object.fromEntries(
        Object.entries(features).map(([name, on]) => [name, on ? 1 : false]),
      ),
      uniforms: { ...this.uniforms, ...Object.fromEntries(uniforms) },
      side: loaded.side,
      transparent: blended,
      depthWrite: !blended,
      blending: additive ? AdditiveBlending : NormalBlending,
      // Pushed back a little, so that lines and overlays that lie on a surface show.
      polygonOffset: true,
      polygonOffsetFactor: 0.5,
      polygonOffsetUnits: 2,
    });
  }
}
