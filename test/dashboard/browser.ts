/** Chromium, driven as a person would: by what things are called. */
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, expect } from 'vitest';
import { findChromium } from '../support/chromium.mjs';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const WIDE = { width: 1280, height: 860 };
const NARROW = { width: 390, height: 800 };

/** A test fails if a page throws, breaks its content security policy, or asks another host for anything. */
export async function useBrowser() {
  const browser = await chromium.launch({ executablePath: findChromium() });
  const trouble: string[] = [];
  afterEach(() => expect(trouble.splice(0)).toEqual([]));
  afterAll(() => browser.close());

  return async function open(url: string, person?: { cookie: string }) {
    const context = await browser.newContext({
      viewport: WIDE,
      reducedMotion: 'reduce',
      ignoreHTTPSErrors: true,
      baseURL: new URL('/app/', url).href,
    });
    if (person) {
      const [name, value] = person.cookie.split('=');
      await context.addCookies([{ name, value, domain: new URL(url).hostname, path: '/v1' }]);
    }
    const page = await context.newPage();
    page.on('pageerror', (error) => trouble.push(String(error)));
    page.on(
      'console',
      (message) => /Content Security Policy|TypeError/.test(message.text()) && trouble.push(message.text()),
    );
    page.on(
      'request',
      (request) => /^https?:\/\/(?!127\.0\.0\.1|localhost)/.test(request.url()) && trouble.push(request.url()),
    );
    await page.goto(url);
    return page;
  };
}

export const press = (place, name: string | RegExp) => place.getByRole('button', { name, exact: true }).click();
export const follow = (place, name: string | RegExp) => place.getByRole('link', { name, exact: true }).first().click();
export const see = (place, text: string | RegExp) => place.getByText(text).first().waitFor();
export const section = (page, name: string | RegExp) => page.getByRole('region', { name, exact: true });

export async function fill(place, values: Record<string, string | boolean>) {
  for (const [label, value] of Object.entries(values)) {
    const field = place.getByLabel(label, { exact: true });
    if (typeof value === 'boolean') await field.setChecked(value);
    else if (await field.evaluate(({ tagName }) => tagName === 'SELECT')) await field.selectOption(value);
    else await field.fill(value);
  }
}

/** Presses a button, fills in its dialog and sends it. Returns the dialog. */
export async function act(place, label: string, values = {}) {
  await press(place, label);
  const dialog = (place.page?.() ?? place).getByRole('dialog');
  await fill(dialog, values);
  await dialog.locator('[type=submit]').click();
  return dialog;
}

/** Wide and light, then narrow and dark. With SCREENSHOTS set to a folder, it also saves both. */
export async function expectUsable(page, name: string) {
  await page.getByRole('heading', { level: 1 }).waitFor();
  await page.getByRole('status', { name: 'Loading' }).first().waitFor({ state: 'detached' });
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(AXE);
  for (const [size, viewport, colorScheme] of [
    ['narrow', NARROW, 'dark'],
    ['wide', WIDE, 'light'],
  ]) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    await page.locator(`html[data-mantine-color-scheme=${colorScheme}]`).waitFor();
    await page.evaluate(
      'Promise.allSettled(document.getAnimations().filter((each) => each instanceof CSSTransition).map((each) => each.finished))',
    );
    await expect
      .poll(() => page.evaluate('document.documentElement.scrollWidth'), { message: name, timeout: 10_000 })
      .toBeLessThanOrEqual(viewport.width);
    const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
    const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    expect
      .soft(
        serious.flatMap(({ id, nodes }) =>
          nodes.slice(0, 2).map(({ html, any }) => `${id}: ${any[0]?.message} ${html}`),
        ),
        `${name}, ${size}`,
      )
      .toEqual([]);
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${size}.png`), fullPage: true });
  }
}
