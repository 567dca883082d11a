import { svg } from './dom.js';
import { format } from './format.js';
import { extentOf } from './scale.js';

/** @import {Axis, Chart} from './types.js' */
/** @import {Extent} from './scale.js' */
/** @import {Frame, Hint, Picture} from './plot.js' */

/** @typedef {{name: string, style: string, ys: number[]}} Line NaN leaves a gap. */

const COLOURS = 8;
const MOST_DOTS = 24;
const COLUMN_PIXELS = 2;

/** @param {number} index */
export function colour(index) {
  return `c${index % COLOURS}`;
}

/** @param {Line} line */
function isBroken(line) {
  return /dashed|dotted/.test(line.style);
}

/**
 * Points that are too close to tell apart become one, their median, on a bar from the lowest to the
 * highest. So a day of windows is as quick to paint as a minute, and keeps every spike.
 * @param {Frame} frame
 * @param {number[]} xs
 * @param {number[]} ys
 */
function trace({ x, y }, xs, ys) {
  /** @param {number} value */
  const height = (value) => y.pixel(value).toFixed(1);
  const crowded = xs.length > (x.pixels[1] - x.pixels[0]) / COLUMN_PIXELS;
  let [line, bars, joined] = ['', '', false];
  for (let i = 0; i < xs.length;) {
    const first = i++;
    const pixel = x.pixel(xs[first]);
    const at = crowded ? COLUMN_PIXELS * Math.round(pixel / COLUMN_PIXELS) : pixel.toFixed(1);
    const limit = crowded ? x.value(Number(at) + COLUMN_PIXELS / 2) : -Infinity;
    while (xs[i] < limit && xs[i] >= xs[i - 1]) i++;
    const values = Float64Array.from(ys.slice(first, i).filter(Number.isFinite)).sort();
    const count = values.length;
    if (count) line += `${joined ? 'L' : 'M'}${at} ${height(values[count >> 1])}h0`;
    if (count > 1) bars += `M${at} ${height(values[0])}V${height(values[count - 1])}`;
    joined = count > 0;
  }
  return { line, bars };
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
  const { line, bars } = trace(frame, xs, ys);
  return [
    svg('path', { class: `range ${style}`, d: bars }),
    svg('path', { class: `line ${style}`, d: line }),
    ...dots.map(([x, y]) => dot(frame, x, y, style, 2.5)),
  ];
}

/**
 * From the bottom up: the bands, the solid lines with the first on top, then the broken ones.
 * @param {Frame} frame
 * @param {number[]} xs
 * @param {Line[]} lines
 */
function paintLines(frame, xs, lines) {
  const painted = [
    ...lines.filter((line) => !isBroken(line)).reverse(),
    ...lines.filter(isBroken),
  ].map((line) => paintLine(frame, xs, line, xs.length <= (isBroken(line) ? 1 : MOST_DOTS)));
  return [...painted.map(([band]) => band), ...painted.flatMap(([, ...rest]) => rest)];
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
    paint: (frame) => paintLines(frame, xs, lines),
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
