import { RUN_CHARTS } from './charts.js';
import { resultTables, settingLists } from './details.js';
import { button, html, refill } from './dom.js';
import { Plot } from './plot.js';
import { spanOf } from './run.js';
import { headlineTiles, runHeading, runNotices } from './summary.js';

/** @import {Run} from './run.js' */
/** @import {Extent} from './scale.js' */

/** One run. The plots outlive each update, so the pointer keeps its place in a live view. */
export class Report {
  #heading = html('header');
  #controls = html('div', { class: 'controls' });
  #summary = html('div', { class: 'stack' });
  #tables = html('div', { class: 'stack' });
  #plots = RUN_CHARTS.map(
    ({ zooms }) => new Plot(zooms ? (span) => this.#zoomTo(span) : undefined),
  );
  /** @type {string|undefined} */ #op;
  /** @type {Extent|undefined} */ #zoom;
  #run;

  /** @param {Run} run */
  constructor(run) {
    this.#run = run;
    const plots = html(
      'div',
      { class: 'plots' },
      this.#plots.map((plot) => plot.element),
    );
    const parts = [this.#heading, this.#controls, this.#summary, plots, this.#tables];
    this.element = html('div', { class: 'stack' }, [...parts, ...settingLists(run)]);
    this.update();
  }

  update() {
    document.title = this.#run.head.name;
    refill(this.#heading, runHeading(this.#run));
    this.#tables.replaceChildren(...resultTables(this.#run));
    this.#refocus();
  }

  /** @param {Extent|undefined} span */
  #zoomTo(span) {
    this.#zoom = span;
    this.#refocus();
  }

  #refocus() {
    const run = this.#run;
    const op = this.#op ?? [...run.ops][0] ?? '';
    const [from, to] = this.#zoom ?? [-Infinity, Infinity];
    const windows = run.windows.filter(
      ({ start, seconds }) => start + seconds > from && start < to,
    );
    refill(this.#controls, this.#controlsFor(op));
    this.#summary.replaceChildren(...headlineTiles(run, op), ...runNotices(run));
    RUN_CHARTS.forEach((chart, i) => {
      const picture = op && spanOf(run.windows)[1] > 0 ? chart.picture({ run, windows, op }) : null;
      this.#plots[i].element.hidden = !picture;
      if (picture)
        this.#plots[i].show({ ...picture, shaded: chart.zooms ? run.steady : undefined });
    });
  }

  /** @param {string} current */
  #controlsFor(current) {
    const absence =
      this.#run.state === 'active' ? 'Waiting for the first window…' : 'No operations.';
    if (!current) return [html('p', {}, [absence])];
    const tabs = [...this.#run.ops].map((op) => {
      const choose = () => {
        this.#op = op;
        this.#refocus();
      };
      return button(op, choose, { 'aria-pressed': `${op === current}` });
    });
    const zoom = this.#zoom
      ? button('Show the whole run', () => this.#zoomTo(undefined), { class: 'reset' })
      : html('small', {}, ['Drag across a chart to zoom']);
    return [html('div', { class: 'tabs', role: 'group', 'aria-label': 'Operation' }, tabs), zoom];
  }
}
