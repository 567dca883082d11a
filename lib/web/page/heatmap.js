import { svg } from './dom.js';
import { format } from './format.js';
import { rowOf, spanOf } from './run.js';

/** @import {Axis, WindowRecord} from './types.js' */
/** @import {Extent} from './scale.js' */
/** @import {Frame, Hint, Picture} from './plot.js' */

/** @typedef {{start: number, end: number, total: number, counts: number[]}} HeatColumn */

const BINS_PER_OCTAVE = 4;
const MOST_COLUMNS = 200;
const SHADES = 9;

/** @param {number} bin */
function binEdge(bin) {
  return 2 ** (bin / BINS_PER_OCTAVE);
}

/**
 * Neighbouring windows share a column when there are too many to tell apart.
 * @param {WindowRecord[]} windows
 * @param {string} op
 */
function heatColumns(windows, op) {
  const stride = Math.ceil(windows.length / MOST_COLUMNS);
  /** @type {HeatColumn[]} */
  const columns = [];
  for (let i = 0; i < windows.length; i += stride) {
    const group = windows.slice(i, i + stride);
    const [start, end] = spanOf(group);
    /** @type {HeatColumn} */
    const column = { start, end, total: 0, counts: [] };
    for (const window of group) {
      const [first, ...counts] = rowOf(window, op).heat;
      counts.forEach((count, offset) => {
        if (count) column.counts[first + offset] = (column.counts[first + offset] ?? 0) + count;
        column.total += count;
      });
    }
    columns.push(column);
  }
  return columns;
}

/**
 * @param {Frame} frame
 * @param {HeatColumn} column
 * @param {number} bin
 */
function cellOutline({ x, y }, column, bin) {
  const [left, right] = [column.start, column.end].map((time) => Math.round(x.pixel(time)));
  const [bottom, top] = [bin, bin + 1].map((edge) => Math.round(y.pixel(binEdge(edge))));
  return `M${left} ${top}H${right}V${bottom}H${left}z`;
}

/**
 * The shades are logarithmic, so that one slow operation among millions can be seen.
 * @param {Frame} frame
 * @param {HeatColumn[]} columns
 */
function paintHeat(frame, columns) {
  const most = Math.max(1, ...columns.map(({ counts }) => Math.max(0, ...Object.values(counts))));
  const outlines = Array.from({ length: SHADES }, () => '');
  for (const column of columns)
    column.counts.forEach((count, bin) => {
      const shade = Math.floor((SHADES * Math.log(count)) / Math.log(most + 1));
      outlines[Math.min(shade, SHADES - 1)] += cellOutline(frame, column, bin);
    });
  return outlines.map((d, shade) => svg('path', { class: `heat h${shade}`, d }));
}

/**
 * @param {Frame} frame
 * @param {HeatColumn[]} columns
 * @param {number} x
 * @param {number} y
 * @returns {Hint|null}
 */
function probeHeat(frame, columns, x, y) {
  const time = frame.x.value(x);
  const column = columns.find(({ end }) => time <= end);
  if (!column) return null;
  const bin = Math.floor(BINS_PER_OCTAVE * Math.log2(frame.y.value(y)));
  const count = column.counts[bin] ?? 0;
  const range = `${format(binEdge(bin), 'ns')} to ${format(binEdge(bin + 1), 'ns')}`;
  return {
    heading: `${format(column.start, 'seconds')} to ${format(column.end, 'seconds')}`,
    rows: [
      { name: range, style: '', value: format(count, 'integer') },
      { name: 'share', style: '', value: format((100 * count) / column.total, 'percent') },
    ],
    marks: [svg('path', { class: 'cell', d: cellOutline(frame, column, bin) })],
  };
}

/**
 * @param {{title: string, x: Axis, y: Axis, xExtent: Extent}} layout
 * @param {WindowRecord[]} windows
 * @param {string} op
 * @returns {Picture}
 */
export function heatPicture(layout, windows, op) {
  const columns = heatColumns(windows, op);
  const bins = [...new Set(columns.flatMap(({ counts }) => Object.keys(counts)))].map(Number);
  return {
    ...layout,
    yExtent: [binEdge(Math.min(...bins)), binEdge(Math.max(...bins) + 1)],
    legend: [
      { name: 'few', style: '' },
      { name: 'many operations', style: 'ramp' },
    ],
    paint: (frame) => paintHeat(frame, columns),
    probe: (frame, x, y) => probeHeat(frame, columns, x, y),
  };
}
