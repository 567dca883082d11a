import { button, html } from './dom.js';
import { format } from './format.js';

/** @import {Cell, Column, Table} from './types.js' */

const MOST_ROWS = 1000;
const ROWS_IN_SIGHT = 13;

const byText = new Intl.Collator('en', { numeric: true }).compare;

/** @param {Cell} cell */
function cellText(cell) {
  return `${(typeof cell === 'object' ? cell?.text : cell) ?? ''}`;
}

/**
 * @param {Cell} a
 * @param {Cell} b
 */
function compareCells(a, b) {
  return typeof a === 'number' && typeof b === 'number' ? a - b : byText(cellText(a), cellText(b));
}

/**
 * @param {Cell} cell
 * @param {Column} column
 * @param {number} most The largest value in the column.
 */
function cellView(cell, column, most) {
  const isFigure = typeof cell === 'number';
  const text = isFigure ? format(cell, column.unit) : cell === null ? '–' : cellText(cell);
  const view = html('td', column.unit ? { class: 'figure' } : {}, [text]);
  const tone = isFigure ? cell > 0 && column.tone : typeof cell === 'object' && cell?.tone;
  if (tone) view.classList.add(tone);
  if (column.bars && isFigure && most > 0) {
    view.classList.add('bar');
    view.style.setProperty('--share', `${cell / most}`);
  }
  return view;
}

/** @param {number} count */
function rowCount(count) {
  const rows = `${format(count, 'integer')} rows`;
  const shown = count > MOST_ROWS ? `The first ${format(MOST_ROWS, 'integer')} of ${rows}` : rows;
  return count > ROWS_IN_SIGHT ? [html('small', {}, [`${shown}. Click a heading to sort.`])] : [];
}

/**
 * A table that is sorted by a click on a heading.
 * @param {Table} table
 */
export function tableView({ columns, rows }) {
  const most = columns.map((_, i) =>
    rows.reduce((top, row) => Math.max(top, Number(row[i]) || 0), 0),
  );
  const body = html('tbody');
  const headings = columns.map(({ name, unit }, i) =>
    html('th', { scope: 'col', class: unit ? 'figure' : '' }, [button(name, () => sortBy(i))]),
  );

  /** @param {Cell[][]} ordered */
  function fill(ordered) {
    /** @param {Cell[]} row */
    const cells = (row) => columns.map((column, i) => cellView(row[i], column, most[i]));
    body.replaceChildren(...ordered.slice(0, MOST_ROWS).map((row) => html('tr', {}, cells(row))));
  }

  /** @param {number} index */
  function sortBy(index) {
    const rising = headings[index].ariaSort === 'descending';
    for (const heading of headings) heading.ariaSort = null;
    headings[index].ariaSort = rising ? 'ascending' : 'descending';
    fill(rows.toSorted((a, b) => compareCells(a[index], b[index]) * (rising ? 1 : -1)));
  }

  fill(rows);
  const table = html('table', {}, [html('thead', {}, [html('tr', {}, headings)]), body]);
  return html('div', {}, [html('div', { class: 'scroll' }, [table]), ...rowCount(rows.length)]);
}

/**
 * Leaves out the columns that would say nothing.
 * @param {Table} table
 * @returns {Table}
 */
export function withoutEmptyColumns({ columns, rows }) {
  const used = columns.map((_, i) => rows.some((row) => row[i] !== null && row[i] !== ''));
  return {
    columns: columns.filter((_, i) => used[i]),
    rows: rows.map((row) => row.filter((_, i) => used[i])),
  };
}
