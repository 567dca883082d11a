/** @import {Unit} from './types.js' */

export const MEGABYTE = 2 ** 20;

/** @param {number} value */
function threeDigits(value) {
  return Number(value.toPrecision(3));
}

/** @param {number} value */
function grouped(value) {
  return value.toLocaleString('en-US', { maximumFractionDigits: 9 });
}

/**
 * @param {number} value
 * @param {number} base
 * @param {string[]} suffixes
 */
function scaled(value, base, suffixes) {
  let step = 0;
  for (; step < suffixes.length - 1 && Math.abs(threeDigits(value)) >= 1000; step++) value /= base;
  return grouped(threeDigits(value)) + suffixes[step];
}

/** @param {number} seconds */
function elapsed(seconds) {
  const ms = Math.round(seconds * 1000);
  if (ms < 60_000) return `${threeDigits(seconds)} s`;
  const parts = [
    [Math.floor(ms / 3_600_000), 'h'],
    [Math.floor(ms / 60_000) % 60, 'min'],
    [(ms % 60_000) / 1000, 's'],
  ];
  return parts.flatMap((part) => (part[0] ? part : [])).join(' ');
}

/** @type {Record<Unit, (value: number) => string>} */
const FORMATS = {
  ns: (value) => (value ? scaled(value, 1000, [' ns', ' µs', ' ms', ' s']) : '0'),
  bytes: (value) => scaled(value, 1024, [' B', ' KiB', ' MiB', ' GiB', ' TiB', ' PiB']),
  count: (value) => scaled(value, 1000, ['', ' k', ' M', ' G', ' T']),
  integer: (value) => grouped(Math.round(value)),
  number: (value) => grouped(Math.abs(value) >= 1000 ? Math.round(value) : threeDigits(value)),
  percent: (value) => `${grouped(threeDigits(value))}%`,
  seconds: elapsed,
  nines: (value) => `${Number((100 - 100 / 10 ** value).toFixed(Math.max(1, Math.ceil(value))))}%`,
};

/**
 * @param {number|undefined} value
 * @param {Unit} unit
 */
export function format(value, unit = 'number') {
  return value !== undefined && Number.isFinite(value) ? FORMATS[unit](value) : '–';
}

/** @param {number} ms Since the Unix epoch. */
export function formatDate(ms) {
  return new Date(ms).toLocaleString(undefined, {
    dateStyle: 'medium',
    timeStyle: 'long',
  });
}
