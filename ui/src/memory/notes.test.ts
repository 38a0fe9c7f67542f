import { expect, test } from 'vitest';

import { partsOf } from './notes';

test.each([
  ['→ finance: Refund?\n\norder_id: A1\n\nnote: a: b', '→ finance: Refund?', { order_id: 'A1', note: 'a: b' }],
  ['Refund?\n{"approved":true}', 'Refund?', { approved: true }],
])('the fields of %j are set apart', (text, sentence, fields) => {
  expect(partsOf(text)).toEqual({ sentence, fields });
});

test.each(['Call later\n\nreason: busy', '→ finance: Refund?\n\nnote: two\nlines', 'Refund?\n{cut short}'])(
  '%j stays whole',
  (text) => {
    expect(partsOf(text)).toEqual({ sentence: text });
  },
);
