// Which part of the diagram the canvas shows.

const MARGIN = 22;
const LARGEST_FIT = 1.4;

export class Viewport {
  /** A point of the diagram is drawn at `scale` times itself, plus `x` and `y`. */
  x = 0;
  y = 0;
  scale = 1;
  /** Whether it follows the size of the canvas, as it does until the reader pans or zooms. */
  isFitted = true;

  /** The height that a canvas of this width needs to show `bounds`. */
  static heightFor(bounds, width) {
    return bounds.height * Math.min((width - 2 * MARGIN) / bounds.width, LARGEST_FIT) + 2 * MARGIN;
  }

  static spaceIn(width, height) {
    return { width: Math.max(width - 2 * MARGIN, 50), height: Math.max(height - 2 * MARGIN, 50) };
  }

  /** @param {import("../data").Rectangle} bounds */
  fit(bounds, width, height) {
    const space = Viewport.spaceIn(width, height);
    this.scale = Math.min(space.width / bounds.width, space.height / bounds.height, LARGEST_FIT);
    this.x = width / 2 - (bounds.x + bounds.width / 2) * this.scale;
    this.y = height / 2 - (bounds.y + bounds.height / 2) * this.scale;
    this.isFitted = true;
  }

  pan(dx, dy) {
    this.x += dx;
    this.y += dy;
    this.isFitted = false;
  }

  /** @param {import("../data").Point} fixed A point of the canvas. */
  zoom(factor, fixed) {
    const before = this.toDiagram(fixed);
    this.scale = Math.min(Math.max(this.scale * factor, 0.02), 4);
    this.pan(fixed.x - this.x - before.x * this.scale, fixed.y - this.y - before.y * this.scale);
  }

  /** @param {import("../data").Point} point */
  toDiagram({ x, y }) {
    return { x: (x - this.x) / this.scale, y: (y - this.y) / this.scale };
  }
}
