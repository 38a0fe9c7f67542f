import type { Route } from '@playwright/test';

import { expect } from './fixtures';
import { expectOpenTicket, rowsOf, test } from './fixtures/shop';

test('two people claim at once: one wins, and the other keeps their text through a reload', async ({ page, shop }) => {
  const id = await shop.handOver('Where is my parcel?');
  await shop.engine.call('omar', 'PUT', `/v1/tickets/${id}/viewer`);
  await page.goto(await shop.engine.link('mei'));
  await expect(page.getByText('Also viewing: omar')).toBeVisible();
  const reply = page.getByRole('textbox', { name: 'Reply' });
  await reply.fill('It left our warehouse today.');
  await page.route('**/claim', async (route) => {
    await shop.engine.call('omar', 'POST', `/v1/tickets/${id}/claim`, {});
    await route.continue();
  });
  await page.getByRole('button', { name: 'Claim', exact: true }).click();
  await expect(page.getByText('omar has this ticket. What you wrote is kept.')).toBeVisible();
  await expect(page.getByText('omar has this ticket, so you cannot send')).toBeVisible();
  await page.reload();
  await expect(reply).toHaveValue('It left our warehouse today.');
  expect((await shop.ticket(id)).owner).toBe('omar');
});

test('someone who was offline sees the reply that went meanwhile, and their stale one is refused', async ({
  page,
  shop,
}) => {
  const id = await shop.handOver('Can I change the colour?');
  await page.goto(await shop.engine.link('mei'));
  const reply = page.getByRole('textbox', { name: 'Reply' });
  await reply.fill('No, sorry.');
  await page.keyboard.press('Control+Enter');
  await expect(page.getByLabel('Conclusion')).toBeEnabled();

  // The stream stays down after the network is back, so she sends from the old view.
  await page.route('**/v1/events*', (route) => route.abort());
  await page.context().setOffline(true);
  await expect(page.getByText('Reconnecting')).toBeVisible();
  await shop.engine.call('omar', 'POST', `/v1/tickets/${id}/claim`, {});
  await shop.engine.call('omar', 'POST', `/v1/tickets/${id}/resolve`, { reply: 'Yes, it is blue now.' });
  await page.context().setOffline(false);

  await page.keyboard.press('Control+Enter');
  await expect(page.getByRole('alert')).toContainText('already resolved, so nothing was sent');
  await page.keyboard.press('Escape');
  await expect(page.getByRole('article')).toContainText('Yes, it is blue now.');
  await expect(reply).toHaveValue('No, sorry.');
  expect((await shop.ticket(id)).resolution?.reply).toBe('Yes, it is blue now.');
});

test('tickets that arrive while the laptop sleeps all show on waking, on the engine’s clock', async ({
  page,
  shop,
}) => {
  await page.clock.install();
  await page.goto(await shop.engine.link('mei'));
  await expect(page.getByText('All caught up')).toBeVisible();
  await page.context().setOffline(true);
  await expect(page.getByText('Reconnecting')).toBeVisible();
  for (const question of ['One', 'Two', 'Three']) await shop.handOver(question);
  // Only the laptop's clock jumps, so a countdown that trusted it would be overdue.
  await page.clock.fastForward('20:00');
  await page.context().setOffline(false);
  await expect(rowsOf(page)).toHaveText([/One/, /Two/, /Three/]);
  await expect(rowsOf(page).getByRole('timer')).toHaveText(Array<RegExp>(3).fill(/^[345]:\d\d$/));
});

test('the Enter that confirms a pinyin candidate sends nothing, and the next one does', async ({ page, shop }) => {
  const id = await shop.handOver('我要投诉');
  await page.goto(await shop.engine.link('mei'));
  await expectOpenTicket(page, 1);
  const keyboard = await page.context().newCDPSession(page);
  const inputMethodKey = (key: string, text?: string, modifiers = 0) =>
    keyboard.send('Input.dispatchKeyEvent', { type: 'keyDown', key, text, modifiers, windowsVirtualKeyCode: 229 });

  await inputMethodKey('c');
  await page.keyboard.press('e');
  const reason = page.getByRole('textbox', { name: 'Reason' });
  await expect(reason).toBeFocused();
  await keyboard.send('Input.imeSetComposition', { text: 'tousu', selectionStart: 5, selectionEnd: 5 });
  await keyboard.send('Input.insertText', { text: '投诉' });
  // As WebKit does it: after composition has ended.
  await inputMethodKey('Enter', '\r');
  await inputMethodKey('Enter', undefined, 2);
  await page.keyboard.type('!');
  await page.keyboard.press('Enter');

  await expect(page.getByRole('dialog')).toBeHidden();
  expect((await shop.ticket(id)).history).toMatchObject([{ event: 'created' }, { event: 'escalated', note: '投诉!' }]);
});

test('a note that is answered after moving on leaves the next ticket alone', async ({ page, shop }) => {
  const first = await shop.handOver('Where is my parcel?');
  await shop.handOver('Can I change the colour?');
  const held = new Promise<Route>((resolve) => void page.route(`**/${first}/note`, resolve));
  await page.goto(await shop.engine.link('mei'));
  await expectOpenTicket(page, 1);
  const note = page.getByRole('textbox', { name: 'Internal note' });
  await page.keyboard.press('x');
  await page.keyboard.type('Asked the carrier.');
  await page.keyboard.press('Control+Enter');
  await expect(note).not.toBeEditable();

  await page.getByRole('tab', { name: 'Internal note' }).focus();
  await page.keyboard.press('j');
  await expectOpenTicket(page, 2);
  await expect(page.getByRole('article').locator(':focus')).toHaveCount(0);
  await expect(page.getByRole('textbox', { name: 'Reply' })).toBeEditable();
  await page.keyboard.press('x');
  await page.keyboard.type('Only blue');
  const answered = page.waitForResponse('**/note');
  await (await held).continue();
  await (await answered).finished();
  await page.keyboard.type(' is left.');
  await expect(note).toHaveValue('Only blue is left.');

  await page.keyboard.press('Escape');
  await page.keyboard.press('k');
  await expect(page.getByRole('article')).toContainText('Asked the carrier.');
  await page.keyboard.press('x');
  await expect(note).toHaveValue('');
});
