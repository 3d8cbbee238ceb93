import { test, expect } from '@playwright/test';

test('requests', async ({ request }) => {
  for (let number = 0; number < Number(process.env.PAIRS); number++) {
    const name = `item-${number}`;
    const created = await request.post('/items', { data: { name } });
    expect(created.status()).toBe(201);
    const read = await request.get(`/items/${(await created.json()).id}`);
    expect(read.status()).toBe(200);
    expect((await read.json()).name).toBe(name);
  }
});
