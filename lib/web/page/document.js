import { card, html, notice } from './dom.js';
import { curvePicture } from './lines.js';
import { Plot } from './plot.js';
import { tableView } from './table.js';

/** @import {PageDocument, Section} from './types.js' */

/** @param {Section} section */
function sectionView({ title = '', text, tone, table, chart }) {
  if (chart) {
    const plot = new Plot();
    plot.show(curvePicture(title, chart));
    plot.element.classList.add('tall');
    return plot.element;
  }
  if (!table) return notice(tone ?? '', title, text ?? '');
  const caption = text ? [html('p', { class: 'subtitle' }, [text])] : [];
  return card(title, [...caption, tableView(table)]);
}

/** @param {PageDocument} page */
export function documentView({ title, subtitle = '', sections }) {
  document.title = title;
  const heading = [html('h1', {}, [title]), html('p', { class: 'subtitle' }, [subtitle])];
  return html('div', { class: 'stack' }, [
    html('header', {}, heading),
    ...sections.map(sectionView),
  ]);
}
