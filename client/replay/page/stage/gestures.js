// Taps, drags and pinches on the canvas, by mouse, pen or touch.

import { between, distance } from "./geometry.js";

const SLOP = 5; // A pointer that moves less than this is tapping.

/** @param {import("./stage.js").Stage} stage */
export function listenForGestures(stage) {
  const { canvas, viewport } = stage;
  /** @type {Map<number, import("../data").Point>} */
  const pointers = new Map();
  /** @type {{start: import("../data").Point, isDrag: boolean, box?: import("./boxes.js").Box, grip: import("../data").Point}} */
  let gesture;
  const pointOf = ({ clientX, clientY }) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: clientX - left, y: clientY - top };
  };

  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    const start = pointOf(event);
    pointers.set(event.pointerId, start);
    if (event.isTrusted) canvas.setPointerCapture(event.pointerId);
    const isPinch = pointers.size > 1;
    // A finger has little empty space to pan by, so it drags only the box that it has selected.
    const under = stage.boxAt(start);
    const canDrag = !isPinch && (event.pointerType !== "touch" || under === stage.selection.box);
    const box = canDrag ? under : undefined;
    const { x, y } = viewport.toDiagram(start);
    gesture = { start, isDrag: isPinch, box, grip: { x: x - (box?.x ?? 0), y: y - (box?.y ?? 0) } };
  };

  canvas.onpointermove = (event) => {
    const [last, point] = [pointers.get(event.pointerId), pointOf(event)];
    if (!last) {
      const isOnBox = stage.boxAt(point) !== undefined;
      canvas.style.cursor = stage.entityAt(point, 0) ? "pointer" : isOnBox ? "move" : "grab";
      return;
    }
    gesture.isDrag ||= distance(gesture.start, point) > SLOP;
    if (!gesture.isDrag) return;
    pointers.set(event.pointerId, point);
    const other = [...pointers.values()].find((each) => each !== point);
    if (other) {
      viewport.pan((point.x - last.x) / 2, (point.y - last.y) / 2);
      viewport.zoom(
        distance(point, other) / distance(last, other) || 1,
        between(point, other, 0.5),
      );
    } else if (gesture.box) {
      const { x, y } = viewport.toDiagram(point);
      stage.diagram.move(gesture.box, x - gesture.grip.x, y - gesture.grip.y);
    } else if (event.pointerType !== "touch" || !viewport.isFitted) {
      viewport.pan(point.x - last.x, point.y - last.y);
    }
    stage.onChange();
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (!pointers.delete(event.pointerId)) return;
    if (gesture.isDrag && gesture.box) stage.onRearrange();
    if (gesture.isDrag || event.type === "pointercancel") return;
    const entity = stage.entityAt(gesture.start, event.pointerType === "touch" ? 10 : 3);
    stage.onSelect(entity ? { entity } : { box: stage.boxAt(gesture.start) });
  };

  // A plain wheel scrolls the page. A pinch on a touchpad comes as a wheel with Ctrl.
  const onWheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    viewport.zoom(Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 100), pointOf(event));
    stage.onChange();
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
