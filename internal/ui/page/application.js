import {ago, badge, between, byId, el, jobState, say, span, update} from './dom.js';
import * as autoscalerPage from './autoscaler.js';
import * as rollouts from './rollouts.js';

export function open(ref, backAddress) {
  byId('back').href = backAddress;
  byId('name').replaceChildren(ref.name, span('kind', `${ref.kind} in ${ref.namespace}`));
  byId('name').focus();
  rollouts.clear();
  onUpdate({});
}

export function onUpdate({detail, problem, history, autoscaler, autoscalerProblem}) {
  say(byId('unreadable'), problem ?? '');
  byId('summary').hidden = Boolean(problem && !detail);
  update(byId('summary'), ...detail ? summaryOf(detail) : ['Loading…']);
  update(byId('versions'), ...(detail?.versions ?? []).map(versionOf), podsOf(detail ?? {}));
  autoscalerPage.onUpdate(autoscaler, autoscalerProblem);
  if (history) rollouts.onUpdate(history);
}

const facts = (className, ...pairs) => el('dl', {className},
  ...pairs.filter(([, value]) => value).map(([name, ...value]) => el('div', {}, el('dt', {}, name), el('dd', {}, ...value))));

const code = text => text && el('code', {}, text);

function summaryOf(d) {
  const [newest] = d.restorePoints ?? [];
  return [
    el('p', {className: 'verdict'}, badge(d.health), span('text', d.reason)),
    facts('',
      ['Phase', d.phase], ['Since', ago(d.since)], ['Stall', d.stall], ['Waiting for', d.waitingFor], ['Job', jobState(d.job)],
      ['Job health', d.diagnosis?.reason && d.health !== 'Unknown' && badge(d.diagnosis.health), ` ${d.diagnosis?.reason}`],
      ['Checkpoint', d.checkpointAt && `${between(d.checkpointAt, Date.parse(d.reportedAt))} old at the last report`], ['Last report', ago(d.reportedAt)]),
    facts('wide', ['Newest state', code(newest?.path), ` (${newest?.source})`], ...(d.warnings ?? []).map(warning => ['Warning', warning])),
  ];
}

function versionOf(v) {
  const job = v.job ?? {};
  return el('section', {className: 'card'},
    el('h3', {}, span('', 'Revision ', code(v.revision)), badge(v.role), v.colour && badge(v.colour)),
    facts('',
      ['Job', code(job.id)], ['State', job.end ?? jobState(job.status)], ['Tasks', job.activity],
      ['Cluster', v.cluster], ['Runs on', v.host], ['Flink', v.flink]),
    facts('wide', ['Started from', code(job.from)], ['Fault', v.fault], ['Last failure', ago(job.lastFailure?.at), `: ${job.lastFailure?.cause}`]));
}

function podsOf({pods, podsError}) {
  if (podsError) return el('p', {className: 'notice'}, `The pods cannot be listed: ${podsError}`);
  const line = (tag, ...cells) => el('tr', {}, ...cells.map(cell => el(tag, {}, cell)));
  return pods && el('div', {className: 'card flush pods'}, el('table', {},
    el('thead', {}, line('th', 'Pod', 'Status', 'Restarts', 'Created')),
    el('tbody', {}, ...pods.map(pod => line('td', span('', pod.name, span('kind', pod.role)),
      pod.status === 'Running' && !pod.ready ? 'Not ready' : pod.status, String(pod.restarts ?? 0), ago(pod.createdAt))))));
}
