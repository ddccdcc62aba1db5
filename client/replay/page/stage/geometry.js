// Rectangles and curves.

/**
 * @typedef {import("../data").Point} Point
 * @typedef {import("../data").Rectangle} Rectangle
 */

/** @type {(a: Point, b: Point, share: number) => Point} */
export const between = (a, b, share) => ({
  x: a.x + (b.x - a.x) * share,
  y: a.y + (b.y - a.y) * share,
});

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(rectangle: Rectangle) => Point} */
export const middleOf = ({ x, y, width, height }) => ({ x: x + width / 2, y: y + height / 2 });

/** @type {(rectangle: Rectangle, point: Point) => boolean} */
export const contains = ({ x, y, width, height }, point) =>
  x <= point.x && point.x <= x + width && y <= point.y && point.y <= y + height;

/** @param {(Point & Partial<Rectangle>)[]} shapes @returns {Rectangle} */
export function around(shapes, margin = 0) {
  const x = Math.min(...shapes.map((shape) => shape.x)) - margin;
  const y = Math.min(...shapes.map((shape) => shape.y)) - margin;
  const right = Math.max(...shapes.map((shape) => shape.x + (shape.width ?? 0))) + margin;
  const bottom = Math.max(...shapes.map((shape) => shape.y + (shape.height ?? 0))) + margin;
  return { x, y, width: right - x, height: bottom - y };
}

/**
 * Where an arrow that comes from `point` meets the rectangle, and a point just outside, through
 * which it meets it squarely.
 * @param {Rectangle} rectangle
 * @param {Point} point
 */
export function portOf(rectangle, point) {
  const middle = middleOf(rectangle);
  const [dx, dy] = [point.x - middle.x, point.y - middle.y];
  const [gapX, gapY] = [Math.abs(dx) - rectangle.width / 2, Math.abs(dy) - rectangle.height / 2];
  const along = (offset, length) => Math.max(-length, Math.min(offset, length)) / 5;
  const isBeside = gapY <= 0 || (gapX > 0 && gapX < 40) || gapX > gapY;
  const reach = Math.max(Math.min((isBeside ? gapX : gapY) * 0.7, 22), 1);
  const at = (out) =>
    isBeside
      ? {
          x: middle.x + Math.sign(dx) * (rectangle.width / 2 + out),
          y: middle.y + along(dy, rectangle.height),
        }
      : {
          x: middle.x + along(dx, rectangle.width),
          y: middle.y + Math.sign(dy) * (rectangle.height / 2 + out),
        };
  return [at(1), at(reach)];
}

/** Rounds the corners of a path, by Chaikin's algorithm. @param {Point[]} points */
export function smooth(points) {
  let path = points;
  for (let round = 0; round < 3; round++) {
    const corners = path;
    const cuts = corners
      .slice(1)
      .flatMap((next, i) => [between(corners[i], next, 0.25), between(corners[i], next, 0.75)]);
    path = [corners[0], ...cuts.slice(1, -1), corners[corners.length - 1]];
  }
  return path;
}

/** The point at a share of a path's length. @param {Point[]} path */
export function pointAlong(path, share) {
  let left = 0;
  for (let i = 1; i < path.length; i++) left += share * distance(path[i - 1], path[i]);
  for (let i = 1; i < path.length; i++) {
    const length = distance(path[i - 1], path[i]);
    if (left < length) return between(path[i - 1], path[i], left / length);
    left -= length;
  }
  return path[path.length - 1];
}
