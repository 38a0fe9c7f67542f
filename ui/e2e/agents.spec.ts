import { type Engine, expect, expectAccessible, switchLanguage, test } from './fixtures';
import { AGENT_KEY } from './fixtures/engine';

const agents = [
  { name: 'support-agent', role: 'support', key: AGENT_KEY, capabilities: ['returns'] },
  { name: 'finance', role: 'support', capabilities: ['refund_check'], accepts_from: ['support-agent'] },
];

function collab(engine: Engine, op: string, fields: object) {
  return engine.reach<{ status: string }>({ type: 'collab', op, session_id: 'chat', ...fields });
}

test('a supervisor follows a hand-off to its ticket, and releases a lock', async ({ page, startEngine }) => {
  const engine = await startEngine({ config: { agents } });
  await page.goto(await engine.link('owner', '/agents'));
  await expect(page.getByRole('row', { name: /^finance/ })).toContainText(/Takes it.*support-agent/);
  await expectAccessible(page, 'agents-matrix');

  await page.getByRole('tab', { name: 'Locks' }).click();
  await collab(engine, 'lock', { resource: 'order:A1001', ttl: '10m' });
  await expect(page.getByRole('row', { name: 'order:A1001' })).toContainText('support-agent');
  await expectAccessible(page, 'agents-locks');
  await page.getByRole('button', { name: 'Release' }).click();
  await expect(page.getByText('Nothing is locked')).toBeVisible();

  await page.getByRole('tab', { name: 'Hand-offs' }).click();
  const task = { task_id: 'case-7', task: 'May this be refunded?', input: { order_id: 'A1001' }, within: '1ms' };
  await collab(engine, 'handoff', { to: 'finance', capability: 'refund_check', ...task });
  const row = page.getByRole('row', { name: 'case-7' });
  await expect(row).toContainText('Nobody took it');
  await row.getByText('May this be refunded?').click();
  await expect(page.getByRole('dialog')).toContainText('A1001');
  await expectAccessible(page, 'agents-handoff');
  await page.getByRole('dialog').getByRole('link', { name: 'Ticket' }).click();
  await expect(page.getByRole('article', { name: 'Ticket 1' })).toContainText('finance did not take this task');
  await expect(page.getByRole('tablist').last().getByRole('tab')).toHaveText([/Reply/, /Internal note/]);
  await expectAccessible(page, 'agents-ticket');

  await page.goto(await engine.link('owner', '/agents?view=boards'));
  await expect(page.getByText('case-7').first()).toBeVisible();
  await expectAccessible(page, 'agents-boards');
});

test('a failed run is resumed from the step that failed', async ({ page, startEngine, startService }) => {
  const sent: string[] = [];
  const base_url = await startService(({ path }) =>
    sent.push(path) === 2 ? { status: 422, body: { message: 'The bank is closed' } } : { body: {} },
  );
  const actions = ['book', 'pay'].map((name) => ({ name, method: 'POST', path: `/${name}` }));
  const engine = await startEngine({
    config: {
      connectors: [{ name: 'bank', transport: { type: 'rest', base_url }, actions }],
      roles: { support: { actions: ['bank.book', 'bank.pay'] } },
      pipelines: { refund: [{ tool: 'bank.book' }, { tool: 'bank.pay' }] },
    },
  });
  await collab(engine, 'start', { pipeline: 'refund' });
  await page.goto(await engine.link('owner', '/agents?view=runs'));
  await switchLanguage(page, 'zh');
  const row = page.getByRole('row', { name: 'refund' });
  await expect(row).toContainText('The bank is closed');
  await expectAccessible(page, 'agents-runs');
  await row.getByRole('button', { name: '恢复', exact: true }).click();
  await expect(row).toContainText('已完成');
  expect(sent).toEqual(['/book', '/pay', '/pay']);
});

test('a run is cancelled from its details', async ({ page, startEngine }) => {
  const engine = await startEngine({ config: { pipelines: { note: [{ person: 'Word the note' }] } } });
  await collab(engine, 'start', { pipeline: 'note' });
  await page.goto(await engine.link('owner', '/agents?view=runs'));
  await page.getByRole('cell', { name: 'note', exact: true }).click();
  await expectAccessible(page, 'agents-run');
  await page.getByRole('button', { name: 'Cancel the run' }).click();
  await expect(page.getByRole('dialog')).toContainText('cancelled it');
  await expect(page.getByRole('button', { name: 'Cancel the run' })).toHaveCount(0);
});
