import { appendFileSync, readFileSync } from 'node:fs';
import { test, expect } from '@playwright/test';

const { SCRATCH } = process.env;
const steps = JSON.parse(readFileSync(`${SCRATCH}/steps.json`, 'utf8'));
const located = (page, target) => page.locator(target.replace('css=', ''));

async function capture(page, { capture: name, kind, target, mask = [] }) {
  const options = { mask: mask.map((each) => located(page, each)), ...(kind === 'page' && { fullPage: true }) };
  const [failures, start] = [test.info().errors.length, performance.now()];
  await expect.soft(target ? located(page, target) : page).toHaveScreenshot(`${name}.png`, options);
  const taken = { name, ms: performance.now() - start, differs: test.info().errors.length > failures };
  appendFileSync(`${SCRATCH}/times`, `${JSON.stringify(taken)}\n`);
}

test('captures', async ({ page }) => {
  for (const step of steps) {
    if (step.open) await page.goto(step.open);
    if (step.fill) await page.getByLabel(step.fill, { exact: true }).fill(step.value);
    if (step.click) await page.getByText(step.click, { exact: true }).click();
    if (step.expect_text) await expect(page.getByText(step.expect_text)).toBeVisible();
    if (step.capture) await capture(page, step);
  }
});
