/** @import {Axis} from './types.js' */

/** @typedef {[low: number, high: number]} Extent */

const CLOCK_STEPS = [15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200, 86400];

/**
 * @param {number} least
 * @param {Axis} axis
 */
function tickStep(least, axis) {
  if (axis.unit === 'nines') return Math.ceil(least);
  if (axis.unit === 'seconds' && least > 10)
    return CLOCK_STEPS.find((step) => step >= least) ?? Math.ceil(least / 86400) * 86400;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  return axis.unit === 'integer' ? Math.max(1, step) : step;
}

/**
 * Round values that enclose the extent, in about `count` steps.
 * @param {Extent} extent
 * @param {number} count
 * @param {Axis} axis
 */
function linearTicks([low, high], count, axis) {
  const step = tickStep((high - low) / count, axis);
  const first = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step) - first + 1 }, (_, i) => (first + i) * step);
}

/**
 * @param {Extent} extent
 * @param {number} count
 */
function logTicks([low, high], count) {
  const decades = Math.log10(high / low);
  const factors = decades * 3 <= count + 2 ? [1, 2, 5] : [1];
  const stride = Math.max(1, Math.ceil(decades / (count + 2)));
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); 10 ** (power - stride) < high; power += stride)
    ticks.push(...factors.map((factor) => factor * 10 ** power));
  const first = ticks.findLastIndex((tick) => tick <= low);
  return ticks.slice(Math.max(0, first), ticks.findIndex((tick) => tick >= high) + 1);
}

/** Maps values to pixels. */
export class Scale {
  /**
   * @param {Axis} axis
   * @param {Extent} extent The values to show; it may be empty or a single value.
   * @param {Extent} pixels
   * @param {number} spacing The least number of pixels from tick to tick.
   */
  constructor(axis, [low, high], pixels, spacing) {
    if (!(low <= high)) [low, high] = axis.log ? [1, 10] : [0, 1];
    if (low === high) [low, high] = axis.log ? [low / 2, high * 2] : [0, high || 1];
    const count = Math.max(2, Math.floor(Math.abs(pixels[1] - pixels[0]) / spacing));
    const ticks = axis.log ? logTicks([low, high], count) : linearTicks([low, high], count, axis);
    if (axis.unit !== 'seconds') [low, high] = [ticks[0], ticks[ticks.length - 1]];
    this.axis = axis;
    this.low = low;
    this.high = high;
    this.pixels = pixels;
    this.ticks = ticks.filter((tick) => tick >= low && tick <= high);
  }

  /** @param {number} value */
  pixel(value) {
    const { low, high, pixels } = this;
    const share = this.axis.log
      ? Math.log(Math.max(value, low) / low) / Math.log(high / low)
      : (value - low) / (high - low);
    return pixels[0] + share * (pixels[1] - pixels[0]);
  }

  /** @param {number} pixel */
  value(pixel) {
    const { low, high, pixels } = this;
    const share = Math.min(1, Math.max(0, (pixel - pixels[0]) / (pixels[1] - pixels[0])));
    return this.axis.log ? low * (high / low) ** share : low + share * (high - low);
  }
}

/**
 * A linear axis always reaches zero, so that it exaggerates no change.
 * @param {number[][]} lists NaN stands for no value.
 * @param {Axis} axis
 * @returns {Extent}
 */
export function extentOf(lists, axis) {
  let [low, high] = axis.log ? [Infinity, 0] : [0, 0];
  for (const list of lists)
    for (const value of list) {
      if (value < low && (value > 0 || !axis.log)) low = value;
      if (value > high) high = value;
    }
  return [low, high];
}
