/* The canvas and its camera. The scene is drawn to a buffer in linear light and then shown, since
 * the canvas itself would blend glass and smooth edges in sRGB, unlike the PNG. */
import { Color, MathUtils, Matrix4, MeshBasicMaterial, PerspectiveCamera, Scene } from "three";
import { SRGBColorSpace, WebGLRenderer, WebGLRenderTarget } from "three";
import { FullScreenQuad } from "three/addons/postprocessing/Pass.js";
import { axesOf } from "./pose.js";

const BACKGROUND = new Color(0.02, 0.02, 0.025);
const PICTURE_ASPECT = 16 / 9;
const MOST_PIXEL_RATIO = 2;

export class Screen {
  scene = new Scene();
  camera = new PerspectiveCamera();
  #buffer = new WebGLRenderTarget(1, 1, { samples: 4, colorSpace: SRGBColorSpace });
  #copy = new FullScreenQuad(new MeshBasicMaterial({ map: this.#buffer.texture }));

  /** @param {HTMLCanvasElement} canvas @param {WebGL2RenderingContext} context */
  constructor(canvas, context) {
    this.renderer = new WebGLRenderer({ canvas, context });
    this.scene.background = BACKGROUND;
  }

  /**
   * @param {import("./pose.js").Pose} pose
   * @param {number} fov Across a picture of 16 by 9. A screen of another shape shows all of that.
   * @param {import("three").Box3} bounds Of the level.
   */
  aim(pose, fov, bounds) {
    const { camera } = this;
    const { forward, right, up } = axesOf(pose);
    const { clientWidth, clientHeight } = this.renderer.domElement;
    camera.position.set(...pose.position);
    camera.setRotationFromMatrix(new Matrix4().makeBasis(right, up, forward.negate()));
    camera.aspect = clientWidth / clientHeight;
    const halfHeight =
      Math.tan(MathUtils.degToRad(fov / 2)) / Math.min(camera.aspect, PICTURE_ASPECT);
    camera.fov = 2 * MathUtils.radToDeg(Math.atan(halfHeight));
    const away = bounds.distanceToPoint(camera.position);
    camera.near = Math.max(1, away / 50);
    camera.far = 2 * (away + bounds.min.distanceTo(bounds.max)) + 4096;
    camera.updateProjectionMatrix();
  }

  draw() {
    const { renderer } = this;
    const canvas = renderer.domElement;
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((size) =>
      Math.floor(size * ratio),
    );
    if (!width || !height) return;
    if (width !== this.#buffer.width || height !== this.#buffer.height) {
      renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, ratio);
      this.#buffer.setSize(width, height);
    }
    renderer.setRenderTarget(this.#buffer);
    renderer.render(this.scene, this.camera);
    renderer.setRenderTarget(null);
    this.#copy.render(renderer);
  }

  /** Losing the context frees every buffer and texture at once. */
  close() {
    this.renderer.dispose();
    this.renderer.forceContextLoss();
  }
}
