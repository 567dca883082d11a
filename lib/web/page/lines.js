import { svg } from './dom.js';
import { format } from './format.js';
import { extentOf } from './scale.js';

/** @import {Axis, Chart} from './types.js' */
/** @import {Extent} from './scale.js' */
/** @import {Frame, Hint, Picture} from './plot.js' */

/** @typedef {{name: string, style: string, ys: number[]}} Line NaN leaves a gap. */

const COLOURS = 8;
const MOST_DOTS = 24;

/** @param {number} index */
export function colour(index) {
  return `c${index % COLOURS}`;
}

/** @param {Line} line */
function isBroken(line) {
  return /dashed|dotted/.test(line.style);
}

/**
 * Of the points that share a pixel column only the lowest and the highest are drawn, so a day of
 * windows is as quick to paint as a minute and keeps every spike.
 * @param {Frame} frame
 * @param {number[]} xs
 * @param {number[]} ys
 */
function trace({ x, y }, xs, ys) {
  const steps = [];
  let joined = false;
  for (let i = 0; i < xs.length;) {
    const at = x.pixel(xs[i]);
    const next = x.value(Math.floor(at) + 1);
    let [low, high] = [Infinity, -Infinity];
    do {
      if (ys[i] < low) low = ys[i];
      if (ys[i] > high) high = ys[i];
    } while (++i < xs.length && xs[i] < next && xs[i] >= xs[i - 1]);
    const [from, to] = [y.pixel(low).toFixed(1), y.pixel(high).toFixed(1)];
    if (low <= high) steps.push(`${joined ? 'L' : 'M'}${at.toFixed(1)} ${from}V${to}`);
    joined = low <= high;
  }
  return steps.join('');
}

/**
 * @param {Frame} frame
 * @param {number} x
 * @param {number} y
 * @param {string} style
 * @param {number} r
 */
function dot(frame, x, y, style, r) {
  return svg('circle', { class: style, cx: frame.x.pixel(x), cy: frame.y.pixel(y), r });
}

/**
 * @param {Frame} frame
 * @param {number[]} xs
 * @param {Line} line
 * @param {boolean} dotted
 */
function paintLine(frame, xs, { style, ys }, dotted) {
  const dots = dotted ? xs.map((x, i) => [x, ys[i]]).filter(([, y]) => !Number.isNaN(y)) : [];
  return [
    svg('path', { class: `line ${style}`, d: trace(frame, xs, ys) }),
    ...dots.map(([x, y]) => dot(frame, x, y, style, 2.5)),
  ];
}

/**
 * The point nearest to a pixel column. Where many share it, the one nearest to the pointer wins,
 * so that a spike or a dip can be read.
 * @param {Frame} frame
 * @param {number[]} xs
 * @param {Line[]} lines
 * @param {number} x
 * @param {number} y
 */
function nearestIndex(frame, xs, lines, x, y) {
  let [best, least] = [-1, Infinity];
  xs.forEach((value, i) => {
    const across = Math.abs(frame.x.pixel(value) - x);
    const gaps = across > 1 ? [] : lines.map(({ ys }) => Math.abs(frame.y.pixel(ys[i]) - y));
    const distance = Math.min(across + 1e4, ...gaps.filter(Number.isFinite));
    if (distance < least) [best, least] = [i, distance];
  });
  return best;
}

/**
 * Lines that share their x values.
 * @param {{title: string, x: Axis, y: Axis, xExtent: Extent}} layout
 * @param {number[]} xs In rising order.
 * @param {Line[]} lines
 * @param {(index: number) => string} heading Names an x value under the pointer.
 * @returns {Picture}
 */
export function linePicture(layout, xs, lines, heading) {
  const values = lines.map((line) => line.ys);
  return {
    ...layout,
    yExtent: extentOf(values, layout.y),
    legend: lines,
    // The first lines are painted last, but dashes must lie on top to be seen.
    paint: (frame) =>
      lines
        .toReversed()
        .sort((a, b) => Number(isBroken(a)) - Number(isBroken(b)))
        .flatMap((line) => paintLine(frame, xs, line, xs.length <= MOST_DOTS)),
    probe(frame, x, y) {
      const i = nearestIndex(frame, xs, lines, x, y);
      if (i < 0) return null;
      const [bottom, top] = frame.y.pixels;
      const present = lines.filter(({ ys }) => !Number.isNaN(ys[i]));
      return {
        heading: heading(i),
        rows: lines.map((line) => ({ ...line, value: format(line.ys[i], layout.y.unit) })),
        marks: [
          svg('path', { class: 'axis', d: `M${frame.x.pixel(xs[i])} ${top}V${bottom}` }),
          ...present.map(({ ys, style }) => dot(frame, xs[i], ys[i], style, 4)),
        ],
      };
    },
  };
}

/**
 * @param {Chart} chart
 * @param {Frame} frame
 * @param {number} x
 * @param {number} y
 * @returns {Hint|null}
 */
function probeCurves(chart, frame, x, y) {
  let [hint, least] = [/** @type {Hint|null} */ (null), Infinity];
  for (const [index, { name, points }] of chart.series.entries())
    for (const [across, up, note] of points) {
      const distance = Math.hypot(frame.x.pixel(across) - x, frame.y.pixel(up) - y);
      if (distance >= least) continue;
      least = distance;
      hint = {
        heading: [name, note].filter(Boolean).join(': '),
        rows: [
          { name: chart.x.label, style: '', value: format(across, chart.x.unit) },
          { name: chart.y.label, style: '', value: format(up, chart.y.unit) },
        ],
        marks: [dot(frame, across, up, colour(index), 5)],
      };
    }
  return hint;
}

/**
 * Curves with points of their own, joined in the order given.
 * @param {string} title
 * @param {Chart} chart
 * @returns {Picture}
 */
export function curvePicture(title, chart) {
  const xs = chart.series.map(({ points }) => points.map((point) => point[0]));
  const ys = chart.series.map(({ points }) => points.map((point) => point[1]));
  const lines = chart.series.map(({ name }, i) => ({ name, style: colour(i), ys: ys[i] }));
  return {
    title,
    x: chart.x,
    y: chart.y,
    xExtent: extentOf(xs, chart.x),
    yExtent: extentOf(ys, chart.y),
    legend: lines,
    paint: (frame) => lines.flatMap((line, i) => paintLine(frame, xs[i], line, true)),
    probe: (frame, x, y) => probeCurves(chart, frame, x, y),
  };
}
