// Joins the parts of one replay, and draws a frame whenever something has changed.

import { element, fill } from "../../report/page/elements.js";
import { Clock } from "./clock.js";
import { handleKey, playControls, viewControls } from "./controls.js";
import { Inspector } from "./inspector.js";
import { Player } from "./player.js";
import { loadLayout, saveLayout } from "./saved_layout.js";
import { listenForGestures } from "./stage/gestures.js";
import { Stage } from "./stage/stage.js";
import { Theme } from "./stage/theme.js";
import { timeline } from "./timeline.js";

const LONGEST_FRAME = 0.1; // In seconds. A tab that was hidden carries on from where it was.
const SECONDS_OF_HISTORY = 20;
const PANEL_INTERVAL = 200; // In milliseconds. Text that changes faster cannot be read.

/** @returns {import("./scene.js").Traffic} */
const noTraffic = () => ({ moves: new Map(), transfers: [] });

export class Session {
  #traffic = noTraffic();
  #isFrameDue = false;
  #lastFrame = 0;
  #lastPanel = 0;
  #reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  #signal;
  #controls;

  /**
   * @param {HTMLElement} root
   * @param {import("./data").Source} source
   * @param {import("./data").Range} first
   * @param {import("./data").Outline} outline
   * @param {import("./replay.js").Options} options
   * @param {AbortSignal} signal Ends the session.
   */
  constructor(root, source, first, outline, options, signal) {
    this.outline = outline;
    this.options = options;
    this.#signal = signal;
    const theme = new Theme(root);
    this.clock = new Clock(outline);
    this.player = new Player(source, first, outline, options.hasOneRange ?? false);
    this.stage = new Stage(outline, theme, root.clientWidth || innerWidth);
    const { clock, player, stage } = this;
    const select = (selection) => this.select(selection);
    const { boxes } = stage.diagram;
    this.inspector = new Inspector({
      player,
      outline,
      clock,
      boxes,
      select,
      onLine: options.onLine,
    });
    const { layoutKey } = options;
    stage.diagram.restore((layoutKey && loadLayout(layoutKey)) || options.layout || {});

    this.#controls = [playControls(this), timeline(player, outline, clock), viewControls(this)];
    const [play, scrubber, view] = this.#controls.map(({ node }) => node);
    const empty =
      boxes.length === 0 && element("p", "This model has no processes or objects to draw.");
    fill(
      root,
      empty,
      play,
      scrubber,
      element("div.replay-stage", stage.canvas, this.inspector.node),
      view,
    );

    player.onChange = stage.onChange = () => this.#requestFrame();
    stage.onSelect = select;
    stage.onRearrange = () => {
      if (layoutKey) saveLayout(layoutKey, stage.diagram.save());
      this.#requestFrame();
    };
    listenForGestures(stage);
    root.onkeydown = (event) => {
      if (handleKey(this, event)) event.preventDefault();
    };
    theme.watch(stage.onChange, signal);
    this.#followSize(root);
    player.setPlaying(!this.#reducedMotion.matches);
  }

  /** @param {import("./stage/stage.js").Selection} selection */
  select(selection) {
    const { inspector, stage } = this;
    stage.selection = selection;
    const hadFocus = inspector.node.matches(":focus-within");
    inspector.show(selection);
    if (inspector.node.hidden) {
      if (hadFocus) stage.canvas.focus();
    } else if (!stage.canvas.matches(":focus")) {
      inspector.focus();
    }
    this.#requestFrame();
  }

  step(direction) {
    this.player.step(direction, this.#trafficToShow());
  }

  resetLayout() {
    const { stage } = this;
    stage.diagram.restore({});
    stage.onRearrange();
    stage.fit();
    stage.canvas.focus();
  }

  #trafficToShow() {
    return this.#reducedMotion.matches ? undefined : this.#traffic;
  }

  #followSize(root) {
    const { stage } = this;
    const refit = () => (stage.viewport.isFitted ? stage.fit() : stage.onChange());
    const resize = () => stage.setHeightFor(root.clientWidth || innerWidth);
    resize();
    refit();
    const observer = new ResizeObserver(refit);
    observer.observe(stage.canvas);
    addEventListener("resize", resize, { signal: this.#signal });
    this.#signal.addEventListener("abort", () => observer.disconnect());
  }

  #requestFrame() {
    if (this.#isFrameDue) return;
    this.#isFrameDue = true;
    requestAnimationFrame((now) => this.#drawFrame(now));
  }

  #drawFrame(now) {
    if (this.#signal.aborted) return;
    const { player, stage } = this;
    const seconds = this.#lastFrame ? Math.min((now - this.#lastFrame) / 1000, LONGEST_FRAME) : 0;
    player.tick(seconds, this.#trafficToShow());
    const history = Math.min(SECONDS_OF_HISTORY * player.speed, player.end - player.start || 1);
    stage.draw(player.scene, this.#traffic, seconds, history);
    this.#traffic = noTraffic();
    for (const control of this.#controls) control.update();

    const isRunning = player.isPlaying && !player.isWaiting;
    if (!isRunning || now - this.#lastPanel >= PANEL_INTERVAL) {
      this.inspector.update();
      this.#lastPanel = now;
    }
    const isMoving = isRunning || stage.flights.all.size > 0;
    this.#isFrameDue = false;
    this.#lastFrame = isMoving ? now : 0;
    if (isMoving) this.#requestFrame();
  }
}
