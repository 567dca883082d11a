import { button, html, notice } from './dom.js';
import { formatDate } from './format.js';

/** @import {Listing} from './types.js' */

function switchTheme() {
  const root = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  root.dataset.theme = (root.dataset.theme ?? system) === 'dark' ? 'light' : 'dark';
}

/** What surrounds every view: the top bar with its list of runs, and room for a warning. */
export class Shell {
  #picker = html('select', { 'aria-label': 'Run', hidden: '' });
  #warning = html('div', { role: 'status' });
  #content = html('div');
  #listed = '';
  /** @type {(id: string) => void} */
  onPick = () => {};

  constructor() {
    const brand = html('span', { class: 'brand' }, [
      html('b', {}, ['SBK']),
      'Storage Benchmark Kit',
    ]);
    const theme = button('◐', switchTheme, {
      'aria-label': 'Light or dark',
      title: 'Light or dark',
    });
    this.#picker.addEventListener('change', () => this.onPick(this.#picker.value));
    document.body.prepend(
      html('nav', {}, [brand, this.#picker, theme]),
      html('main', {}, [this.#warning, this.#content]),
    );
  }

  /** @param {Node} view */
  show(view) {
    this.#content.replaceChildren(view);
  }

  /** @param {string} text Empty to withdraw the warning. */
  warn(text) {
    this.#warning.replaceChildren(...(text ? [notice('warn', '', text)] : []));
  }

  /**
   * @param {Listing[]} runs
   * @param {string} current
   */
  list(runs, current) {
    // Rebuilding an unchanged list would close it under the user's hand.
    const listed = JSON.stringify([runs, current]);
    if (listed === this.#listed) return;
    this.#listed = listed;
    const options = runs.map(({ id, name, started_ms, state }) =>
      html('option', { value: id }, [`${name} · ${formatDate(started_ms)} · ${state}`]),
    );
    this.#picker.replaceChildren(...options);
    this.#picker.value = current;
    this.#picker.hidden = !runs.length;
  }
}
