import { button, html } from './dom.js';
import { format } from './format.js';

/** @import {Cell, Column, Table} from './types.js' */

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
  const tone = (typeof cell === 'object' && cell?.tone) || '';
  const text =
    typeof cell === 'string' || (cell && typeof cell === 'object')
      ? cellText(cell)
      : format(cell ?? undefined, column.unit);
  const view = html('td', { class: `${column.unit ? 'figure' : ''} ${tone}` }, [text]);
  if (column.bars && typeof cell === 'number' && most > 0) {
    view.classList.add('bar');
    view.style.setProperty('--share', `${cell / most}`);
  }
  return view;
}

/**
 * A table that is sorted by a click on a heading.
 * @param {Table} table
 */
export function tableView({ columns, rows }) {
  const most = columns.map((_, i) =>
    rows.reduce((top, row) => Math.max(top, Number(row[i]) || 0), 0),
  );
  const lines = rows.map((row) => ({
    row,
    view: html(
      'tr',
      {},
      columns.map((column, i) => cellView(row[i], column, most[i])),
    ),
  }));
  const body = html(
    'tbody',
    {},
    lines.map((line) => line.view),
  );
  const headings = columns.map(({ name, unit }, i) =>
    html('th', { scope: 'col', class: unit ? 'figure' : '' }, [button(name, () => sortBy(i))]),
  );

  /** @param {number} index */
  function sortBy(index) {
    const rising = headings[index].ariaSort === 'descending';
    for (const heading of headings) heading.ariaSort = null;
    headings[index].ariaSort = rising ? 'ascending' : 'descending';
    lines.sort((a, b) => compareCells(a.row[index], b.row[index]) * (rising ? 1 : -1));
    for (const { view } of lines) body.append(view);
  }

  const head = html('thead', {}, [html('tr', {}, headings)]);
  return html('div', { class: 'scroll' }, [html('table', {}, [head, body])]);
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
