import { format } from './format.js';
import { linePicture } from './lines.js';
import { spanOf } from './run.js';

/** @import {Axis, WindowRecord} from './types.js' */
/** @import {Line} from './lines.js' */
/** @import {Run} from './run.js' */

/**
 * The part of a run that the charts show.
 * @typedef {{run: Run, windows: WindowRecord[], op: string}} Focus
 */

/** @type {Axis} */
export const TIME_AXIS = { label: 'Time into the run', unit: 'seconds' };

/**
 * @param {Focus} focus
 * @param {string} title
 * @param {Axis} y
 * @param {Line[]} lines
 */
export function overTime({ windows }, title, y, lines) {
  const middles = windows.map(({ start, seconds }) => start + seconds / 2);
  return linePicture({ title, x: TIME_AXIS, y, xExtent: spanOf(windows) }, middles, lines, (i) =>
    spanOf([windows[i]])
      .map((time) => format(time, 'seconds'))
      .join(' to '),
  );
}

/** @param {Line} line */
export function isUsed(line) {
  return line.ys.some((value) => value > 0);
}
