import {ago, badge, byId, el, say, span, update} from './dom.js';

// svg is like el, for a drawing. Its attributes are numbers and names of Sluice's own, and a job's text is only ever a child.
function svg(tag, attributes, ...children) {
  const element = document.createElementNS('http://www.w3.org/2000/svg', tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children.filter(Boolean));
  return element;
}

const number = new Intl.NumberFormat(undefined, {notation: 'compact', maximumSignificantDigits: 3}).format;
const tones = {Balanced: 'good', ScaleUp: 'busy', ScaleDown: 'busy', InProgress: 'busy', Limited: 'bad', Held: 'warn'};

export function onUpdate(autoscaler, problem) {
  byId('autoscaler').hidden = !autoscaler;
  if (!autoscaler) return;
  const {verdict, reason, at, vertices = [], chart = []} = autoscaler;
  say(byId('unmeasured'), problem ?? '');
  update(byId('advice'),
    el('p', {className: 'verdict'}, badge(verdict, tones[verdict] ?? ''), span('text', reason), at && span('quiet measured', ago(at))),
    vertices.length && el('div', {className: 'graph'}, graphOf(vertices)),
    chart.length > 1 && el('div', {className: 'charts'},
      chartOf('Records a second', chart, {demand: 'Demand', rate: 'Processed'}),
      chartOf('Lag in records', chart, {lag: ''}),
      chartOf('Highest parallelism', chart, {subtasks: ''})));
}

const box = {width: 230, height: 84, across: 290, down: 100};

// graphOf puts each vertex one column to the right of its furthest input.
function graphOf(vertices) {
  const places = new Map(), rows = [];
  for (const v of vertices) {
    const column = Math.max(-1, ...(v.inputs ?? []).map(edge => places.get(edge.sender).column)) + 1;
    rows[column] = (rows[column] ?? 0) + 1;
    places.set(v.id, {column, x: 1 + column * box.across, y: 1 + (rows[column] - 1) * box.down});
  }
  const edges = vertices.flatMap(v => (v.inputs ?? []).map(edge => edgeOf(places.get(edge.sender), places.get(v.id))));
  return svg('svg', {
    width: (rows.length - 1) * box.across + box.width + 2, height: (Math.max(...rows) - 1) * box.down + box.height + 2, role: 'img', 'aria-label': 'The graph of the job',
  }, ...edges, ...vertices.map(v => vertexOf(v, places.get(v.id))));
}

function edgeOf(from, to) {
  const [x1, y1, x2, y2] = [from.x + box.width, from.y + box.height / 2, to.x, to.y + box.height / 2], middle = (x1 + x2) / 2;
  return svg('path', {class: 'edge', d: `M${x1},${y1} C${middle},${y1} ${middle},${y2} ${x2},${y2} m-7,-4 l7,4 l-7,4`});
}

function vertexOf(v, {x, y}) {
  const tone = v.obstacle || v.utilization > 1 ? 'bad' : v.bottleneck ? 'busy' : '', inner = box.width - 24;
  const size = v.recommended === v.parallelism ? `× ${v.parallelism}` : `× ${v.parallelism} → ${v.recommended}`;
  const load = v.measured ? `${Math.round(100 * v.utilization)}% · ${number(v.demand)} of ${number(v.capacity)} a second` : 'not measured';
  return svg('g', {class: `vertex ${tone}`, transform: `translate(${x},${y})`},
    svg('title', {}, `${v.name}\n${v.id}`),
    svg('rect', {width: box.width, height: box.height, rx: 8}),
    svg('text', {class: 'name', x: 12, y: 21}, v.name.length > 27 ? `${v.name.slice(0, 26)}…` : v.name),
    svg('text', {x: 12, y: 40}, [size, v.obstacle ?? (v.bottleneck && 'bottleneck')].filter(Boolean).join(' · ')),
    svg('text', {x: 12, y: 58}, load),
    svg('rect', {class: 'whole', x: 12, y: 67, width: inner, height: 6, rx: 3}),
    svg('rect', {class: 'used', x: 12, y: 67, width: inner * Math.min(v.utilization, 1), height: 6, rx: 3}));
}

// chartOf draws some fields of the points, from zero to their highest value. The labels are keyed by field.
function chartOf(title, points, labels) {
  const fields = Object.keys(labels), [first, last] = [points[0].at, points.at(-1).at];
  const top = Math.max(1, ...points.flatMap(point => fields.map(field => point[field])));
  const line = field => points.map(point => `${(300 * (point.at - first) / (last - first)).toFixed(1)},${(98 - 96 * point[field] / top).toFixed(1)}`).join(' ');
  const time = seconds => new Date(1000 * seconds).toLocaleTimeString('en-GB', {timeStyle: 'short'});
  return el('figure', {},
    el('figcaption', {}, span('', title), ...fields.map(field => labels[field] && span(`dot ${field}`, labels[field])), span('quiet', `up to ${number(top)}`)),
    svg('svg', {viewBox: '0 0 300 100', preserveAspectRatio: 'none', role: 'img', 'aria-label': title},
      ...fields.map(field => svg('polyline', {class: field, points: line(field)}))),
    el('p', {className: 'foot quiet'}, span('', time(first)), span('', time(last))));
}
