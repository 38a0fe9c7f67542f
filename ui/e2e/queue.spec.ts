import type { KnowledgeReply } from '@/api';

import { expect, expectAccessible, switchLanguage } from './fixtures';
import { expectOpenTicket, rowsOf, test } from './fixtures/shop';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const LABEL = { name: 'label.png', mimeType: 'image/png', buffer: Buffer.from(PIXEL, 'base64') };

test('a frontline shift, by keyboard', async ({ page, shop }) => {
  const { engine } = shop;
  const [session_id, question] = ['chat-1', 'Can I return headphones that I have opened?'];
  const draft = 'Yes, within 7 days, if the seal on the ear tips is intact.';
  const { passages } = await engine.reach<KnowledgeReply>({ type: 'knowledge', session_id, query: question });
  const citations = passages.map(({ id }) => id);
  await engine.reach({ type: 'answer', session_id, user_query: question, draft, confidence: 0.4, citations });
  await engine.reach({ type: 'tool', session_id: 'chat-2', action: 'orders.get_order', args: { order_id: 'A1001' } });
  const second = await shop.handOver('我的订单什么时候发货？', { session_id: 'chat-2', draft: '明天发货。' });
  const third = await shop.handOver('I want to speak to a lawyer.');

  await page.goto(await engine.link('mei'));
  await expectOpenTicket(page, 1);
  await expect(page.getByText('40% confident, needs 60%')).toBeVisible();
  await expect(page.getByRole('region', { name: 'Cited sources' })).toContainText('Engraved items are excepted');
  await expectAccessible(page, 'queue');

  await test.step('a correct draft takes three keystrokes, and teaches the next agent', async () => {
    for (const key of ['c', 'Control+Enter', 'Control+Enter']) await page.keyboard.press(key);
    await expectOpenTicket(page, 2);
    await expect(rowsOf(page)).toHaveCount(2);
    await engine.ready();
    const { experiences } = await engine.reach<KnowledgeReply>({ type: 'knowledge', query: question });
    expect(experiences[0]?.conclusion).toContain('within 7 days');
  });

  await test.step('a wrong draft is rewritten, and is no rule since it rests on an order', async () => {
    await expect(page.getByRole('region', { name: 'Tool calls' })).toContainText('9007199254740993');
    await page.keyboard.press('x');
    await page.keyboard.type('The warehouse says Friday.');
    await page.keyboard.press('Control+Enter');
    await expect(page.getByRole('region', { name: 'Timeline' })).toContainText('Note added');
    await page.getByRole('textbox', { name: 'Reply' }).fill('周五发货，已为您升级为加急配送。');
    await page.keyboard.press('Control+Enter');
    await page.getByRole('radio', { name: 'Wrong' }).check();
    await expect(page.getByRole('radio', { name: 'Just this customer' })).toBeChecked();
    await page.getByLabel('Conclusion').fill('延迟发货，破例升级配送。');
    await expectAccessible(page, 'resolve');
    await page.keyboard.press('Control+Enter');
    await expectOpenTicket(page, 3);
    expect((await shop.ticket(second)).resolution).toMatchObject({
      verdict: 'wrong',
      one_off: true,
      conclusion: '延迟发货，破例升级配送。',
    });
  });

  await test.step('a hard one is escalated with a reason', async () => {
    await page.keyboard.press('e');
    await page.keyboard.type('Legal threat');
    await page.keyboard.press('Enter');
    await expect(page.getByText('This ticket is with the Expert tier')).toBeVisible();
    expect((await shop.ticket(third)).tier).not.toBe('frontline');
  });

  await page.getByRole('searchbox', { name: 'Search tickets' }).fill('发货');
  await expect(rowsOf(page)).toHaveText([/我的订单/]);
  await page.keyboard.press('Enter');
  await expectOpenTicket(page, 2);
  await switchLanguage(page, 'zh');
  await expect(page.getByText('已记为个案')).toBeVisible();
  await expectAccessible(page, 'resolved-zh');
});

test('staff run a tool, search knowledge, keep a saved reply and send a photo', async ({ page, shop }) => {
  const id = await shop.handOver('Are opened headphones returnable?', {
    attachments: [{ name: 'box.png', content_type: 'image/png', data: PIXEL }],
  });
  await page.goto(await shop.engine.link('mei'));
  await expect(page.getByRole('img', { name: 'box.png' })).toHaveJSProperty('naturalWidth', 1);

  await page.keyboard.press('t');
  await page.getByRole('option', { name: 'Look up an order' }).click();
  await page.getByLabel('Order id').fill('A1001');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('dialog')).toContainText('Studio headphones');
  await expectAccessible(page, 'run-tool');
  await page.keyboard.press('Escape');

  // Its search box is filled in, and Escape still closes it at once.
  await page.keyboard.press('b');
  await expect(page.getByRole('dialog')).toBeVisible();
  await page.keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();
  await page.keyboard.press('b');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Insert' }).click();
  const reply = page.getByRole('textbox', { name: 'Reply' });
  await expect(reply).toHaveValue(/within 7 days/);

  await page.getByRole('button', { name: 'Saved replies' }).click();
  await page.getByRole('button', { name: 'Add or edit' }).click();
  await page.getByLabel('Title').fill('Sign-off');
  await page.getByLabel('Text').fill('Thank you for waiting.');
  await page.keyboard.press('Control+Enter');
  await expect(page.getByRole('dialog')).toBeHidden();
  await page.getByRole('button', { name: 'Saved replies' }).click();
  await page.getByRole('option', { name: 'Sign-off' }).click();
  await expect(reply).toHaveValue(/within 7 days[^]*\nThank you for waiting\.$/);

  await page.locator('input[type=file]').setInputFiles(LABEL);
  await page.getByRole('button', { name: 'Resolve' }).click();
  await page.getByRole('button', { name: 'Send and resolve' }).click();
  await expect(page.getByText('All caught up')).toBeVisible();
  expect((await shop.ticket(id)).resolution?.attachments).toMatchObject([{ name: 'label.png' }]);
});

test('one reply settles an incident, and leaves other questions open', async ({ page, shop }) => {
  for (let count = 0; count < 3; count++)
    await shop.handOver('Why does the payment page show an error?', { draft: 'Payments are back now.' });
  await shop.handOver('Do you ship to Norway?');
  await page.goto(await shop.engine.link('mei'));
  await expectOpenTicket(page, 1);
  await page.locator('input[type=file]').setInputFiles(LABEL);
  await page.getByRole('button', { name: 'Resolve' }).click();
  await page.getByLabel('Also send this reply to 2 tickets').check();
  await page.getByRole('button', { name: 'Send to 3 customers' }).click();
  await expect(rowsOf(page)).toHaveText([/Norway/]);
  await expectOpenTicket(page, 4);
  await page.getByRole('tab', { name: 'Resolved' }).click();
  await rowsOf(page).first().getByRole('button').click();
  await expectOpenTicket(page, 3);
  await expect(page.getByRole('article')).toContainText('Payments are back now.');
  await expect(page.getByRole('article').getByRole('img', { name: LABEL.name })).toBeVisible();
});

test('a question to the customer pauses the ticket, and their answer holds back a reply in progress', async ({
  page,
  shop,
}) => {
  await shop.handOver('My parcel is late.', { session_id: 'chat', draft: 'It is on its way.' });
  await page.goto(await shop.engine.link('mei'));
  await expectOpenTicket(page, 1);
  await page.keyboard.press('q');
  await page.keyboard.type('Which order is it?');
  await page.keyboard.press('Control+Enter');
  await expect(rowsOf(page)).toHaveText([/Waiting for customer/]);
  await page.getByRole('button', { name: 'Resolve' }).click();
  await shop.engine.reach({ type: 'message', session_id: 'chat', text: 'Never mind, it came.' });
  await expect(page.getByText('The customer has just written again')).toBeVisible();
  await expect(page.getByRole('button', { name: 'Send and resolve' })).toBeDisabled();
});

test('what a customer wrote stays text, and is masked for a developer until revealed', async ({ page, shop }) => {
  await shop.handOver('<img src=x> Call 13812345678, see https://example.com/receipt。谢谢');
  await page.goto(await shop.engine.link('dev', '/tickets'));
  const ticket = page.getByRole('article');
  await expect(ticket).toContainText('<img src=x>');
  await expect(page.getByRole('main')).not.toContainText('13812345678');
  await expect(page.getByRole('button', { name: 'Claim', exact: true })).toBeHidden();
  await page.getByRole('button', { name: 'Reveal' }).click();
  await expect(ticket).toContainText('13812345678');
  await ticket.getByRole('button', { name: 'https://example.com/receipt', exact: true }).click();
  await expect(page.getByRole('dialog', { name: 'Open this link?' })).toBeVisible();
  expect(page.context().pages()).toHaveLength(1);
});

test('an urgent arrival does not move the selected row', async ({ page, shop }) => {
  const first = await shop.handOver('First');
  await shop.engine.call('mei', 'POST', `/v1/tickets/${first}/claim`, {});
  await shop.engine.call('sun', 'POST', `/v1/tickets/${first}/extend`, { by: '1h', reason: 'Slow supplier' });
  await page.goto(await shop.engine.link('mei'));
  await expectOpenTicket(page, 1);
  await shop.handOver('Sooner');
  await expect(rowsOf(page)).toHaveText([/First/, /Sooner/]);
  await page.keyboard.press('j');
  await expect(rowsOf(page)).toHaveText([/Sooner/, /First/]);
});

test('a long queue draws only the rows in sight, and loads more as one moves down', async ({ page, shop }) => {
  for (let number = 1; number <= 70; number++) await shop.handOver(`Question ${number}`);
  await page.goto(await shop.engine.link('mei'));
  await expectOpenTicket(page, 1);
  expect(await rowsOf(page).count()).toBeLessThan(25);
  await rowsOf(page).first().hover();
  await expect(async () => {
    await page.mouse.wheel(0, 5000);
    await expect(rowsOf(page).last()).toContainText('Question 70', { timeout: 500 });
  }).toPass();
  await rowsOf(page).last().click();
  await expectOpenTicket(page, 70);
  await page.keyboard.press('k');
  await expectOpenTicket(page, 69);
});

test('a reply, its photo, its experience and a note outlive a crash of the engine and of the window', async ({
  page,
  shop,
}) => {
  const id = await shop.handOver('Where is my parcel?', { draft: 'It is on its way.' });
  await page.goto(await shop.engine.link('mei'));
  await expectOpenTicket(page, 1);
  await page.locator('input[type=file]').setInputFiles(LABEL);
  await page.keyboard.press('r');
  await page.keyboard.type(' It comes on Friday.');
  await page.keyboard.press('Escape');
  await page.keyboard.press('x');
  await page.keyboard.type('Rang the depot');
  await shop.engine.kill();
  await page.keyboard.press('Control+Enter');
  await expect(page.getByText('Check the connection')).toBeVisible();
  await shop.engine.start();
  await page.reload();
  await expect(page.getByRole('textbox', { name: 'Reply' })).toHaveValue('It is on its way. It comes on Friday.');
  await page.keyboard.press('x');
  await expect(page.getByRole('textbox', { name: 'Internal note' })).toHaveValue('Rang the depot');

  await page.getByRole('tab', { name: 'Reply' }).click();
  await expect(page.getByRole('button', { name: 'label.png' })).toBeVisible();
  await page.getByRole('button', { name: 'Resolve' }).click();
  await page.getByLabel('Conclusion').fill('Parcels take three days.');
  await page.reload();
  await page.getByRole('button', { name: 'Resolve' }).click();
  await expect(page.getByLabel('Conclusion')).toHaveValue('Parcels take three days.');
  await page.keyboard.press('Escape');
  await page.getByRole('textbox', { name: 'Reply' }).fill('It was lost, so we sent another.');
  await page.keyboard.press('Control+Enter');
  await expect(page.getByLabel('Conclusion')).toHaveValue(/sent another/);
  await expect(page.getByRole('dialog')).toContainText('label.png');
  await page.getByRole('button', { name: 'Send and resolve' }).click();
  await expect(page.getByText('All caught up')).toBeVisible();
  await page.goto(await shop.engine.link('mei', `/tickets/${id}`));
  await expect(page.getByRole('img', { name: 'label.png' })).toHaveAttribute('src', `data:image/png;base64,${PIXEL}`);
});
