import { html, svg } from './dom.js';
import { format } from './format.js';
import { Scale } from './scale.js';

/** @import {Axis} from './types.js' */
/** @import {Extent} from './scale.js' */

/** @typedef {{x: Scale, y: Scale}} Frame */
/** @typedef {{name: string, style: string}} Key A name, and the CSS classes of its swatch. */
/** @typedef {{heading: string, rows: (Key & {value: string})[], marks: SVGElement[]}} Hint */
/**
 * What a plot shows.
 * @typedef {object} Picture
 * @property {string} title
 * @property {Axis} x
 * @property {Axis} y
 * @property {Extent} xExtent
 * @property {Extent} yExtent
 * @property {Extent} [shaded] Along x.
 * @property {Key[]} legend
 * @property {(frame: Frame) => SVGElement[]} paint
 * @property {(frame: Frame, x: number, y: number) => Hint|null} probe Takes pixels.
 */

const MARGIN = { left: 78, right: 26, top: 10, bottom: 44 };
const LEAST_DRAG = 6;

/** @param {Frame} frame */
function paintAxes({ x, y }) {
  const [left, right] = x.pixels;
  const [bottom, top] = y.pixels;
  const across = y.ticks.flatMap((tick) => [
    svg('path', { class: 'grid', d: `M${left} ${Math.round(y.pixel(tick)) + 0.5}H${right}` }),
    svg('text', { class: 'y', x: left - 8, y: y.pixel(tick) + 4 }, [format(tick, y.axis.unit)]),
  ]);
  const along = x.ticks.flatMap((tick) => [
    svg('path', { class: 'axis', d: `M${Math.round(x.pixel(tick)) + 0.5} ${bottom}v5` }),
    svg('text', { x: x.pixel(tick), y: bottom + 19 }, [format(tick, x.axis.unit)]),
  ]);
  const upright = `translate(11 ${(top + bottom) / 2}) rotate(-90)`;
  return svg('g', {}, [
    ...across,
    ...along,
    svg('path', { class: 'axis', d: `M${left} ${bottom + 0.5}H${right}` }),
    svg('text', { class: 'label', x: (left + right) / 2, y: bottom + 39 }, [x.axis.label]),
    svg('text', { class: 'label', transform: upright }, [y.axis.label]),
  ]);
}

/**
 * @param {Frame} frame
 * @param {number[]} pixels Along x.
 * @param {string} style
 */
function paintStrip({ x, y }, pixels, style) {
  const [left, right] = pixels.map((at) => Math.min(Math.max(at, x.pixels[0]), x.pixels[1]));
  const [bottom, top] = y.pixels;
  return svg('path', { class: style, d: `M${left} ${top}H${right}V${bottom}H${left}z` });
}

/** @param {Key} key */
function keyLabel({ name, style }) {
  return html('span', {}, style ? [html('i', { class: `swatch ${style}` }), name] : [name]);
}

/** A titled pair of axes that shows values under the pointer and can be zoomed by dragging. */
export class Plot {
  #title = html('h2');
  #legend = html('div', { class: 'legend' });
  #canvas = svg('svg', { role: 'img' });
  #overlay = svg('g', { class: 'overlay' });
  #tooltip = html('div', { class: 'tooltip', hidden: '' });
  #area = html('div', { class: 'area' }, [this.#canvas, this.#tooltip]);
  /** @type {Picture|undefined} */ #picture;
  /** @type {Frame|undefined} */ #frame;
  /** @type {{x: number, y: number}|undefined} */ #pointer;
  /** @type {number|undefined} */ #dragStart;

  element = html('figure', { class: 'card plot' }, [
    html('figcaption', {}, [this.#title, this.#legend]),
    this.#area,
  ]);

  /** @param {(extent: Extent) => void} [zoom] */
  constructor(zoom) {
    new ResizeObserver(() => this.#draw()).observe(this.#area);
    this.#area.addEventListener('pointermove', (event) => {
      const box = this.#area.getBoundingClientRect();
      this.#pointer = { x: event.clientX - box.left, y: event.clientY - box.top };
      this.#hover();
    });
    this.#area.addEventListener('pointerleave', () => {
      this.#pointer = this.#dragStart = undefined;
      this.#hover();
    });
    if (!zoom) return;
    this.#area.addEventListener('pointerdown', () => (this.#dragStart = this.#pointer?.x));
    this.#area.addEventListener('pointerup', () => {
      const [dragged, scale] = [this.#dragged(), this.#frame?.x];
      this.#dragStart = undefined;
      if (dragged && scale) zoom([scale.value(dragged[0]), scale.value(dragged[1])]);
    });
  }

  /** @param {Picture} picture */
  show(picture) {
    this.#picture = picture;
    this.#title.textContent = picture.title;
    this.#canvas.setAttribute('aria-label', picture.title);
    this.#legend.replaceChildren(...picture.legend.map(keyLabel));
    this.#draw();
  }

  /** @returns {Extent|undefined} */
  #dragged() {
    const [from, to] = [this.#dragStart, this.#pointer?.x];
    if (from === undefined || to === undefined || Math.abs(to - from) < LEAST_DRAG)
      return undefined;
    return [Math.min(from, to), Math.max(from, to)];
  }

  #draw() {
    const { clientWidth: width, clientHeight: height } = this.#area;
    const picture = this.#picture;
    if (!picture || !width) return;
    this.#frame = {
      x: new Scale(picture.x, picture.xExtent, [MARGIN.left, width - MARGIN.right], 72),
      y: new Scale(picture.y, picture.yExtent, [height - MARGIN.bottom, MARGIN.top], 34),
    };
    const data = svg('g', { class: 'data' }, picture.paint(this.#frame));
    const { x } = this.#frame;
    const shaded = picture.shaded?.map((value) => x.pixel(value));
    if (shaded) data.prepend(paintStrip(this.#frame, shaded, 'measured'));
    this.#canvas.setAttribute('viewBox', `0 0 ${width} ${height}`);
    this.#canvas.replaceChildren(paintAxes(this.#frame), data, this.#overlay);
    this.#hover();
  }

  #hover() {
    const [pointer, frame, dragged] = [this.#pointer, this.#frame, this.#dragged()];
    const hint = pointer && frame && this.#picture?.probe(frame, pointer.x, pointer.y);
    this.#tooltip.hidden = !hint;
    this.#overlay.replaceChildren(...(hint ? hint.marks : []));
    if (dragged && frame) this.#overlay.append(paintStrip(frame, dragged, 'selection'));
    if (hint) this.#explain(hint, pointer.x);
  }

  /**
   * @param {Hint} hint
   * @param {number} x
   */
  #explain(hint, x) {
    const rows = hint.rows.map((row) =>
      html('div', {}, [keyLabel(row), html('b', {}, [row.value])]),
    );
    this.#tooltip.replaceChildren(html('strong', {}, [hint.heading]), ...rows);
    const width = this.#tooltip.offsetWidth;
    const left = x + width + 14 > this.#area.clientWidth ? x - width - 14 : x + 14;
    this.#tooltip.style.left = `${Math.max(0, left)}px`;
  }
}
