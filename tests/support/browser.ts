import type { Browser } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "./chromium.js";

const PATIENCE_MS = 30_000;

/**
 * One browser for a test file. Gives the function that opens an address in it. A test fails if its page asks for
 * anything but its own server's (for a file: anything but itself), or logs an error that is not `expected`.
 */
export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterAll(() => browser?.close());
  return async (url, { expected = undefined, ...options } = {}) => {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    const own = url.startsWith("file:") ? url : `${new URL(url).origin}/`;
    await page.route(
      ({ href }) => !href.startsWith(own),
      (route) => {
        faults.push(`asked for ${route.request().url()}`);
        return route.abort();
      },
    );
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (message) => {
      if (message.type() === "error" && !expected?.test(message.text())) faults.push(message.text());
    });
    onTestFinished(async () => {
      await page.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

/** Waits until the one element shows some text, or text that matches. */
export function shows(locator, text) {
  return expect.poll(() => locator.innerText(), { timeout: PATIENCE_MS, interval: 25 }).toMatch(text);
}

export const card = (page, name) => page.getByRole("region", { name, exact: true });
export const button = (within, name) => within.getByRole("button", { name, exact: true });

export function goTo(page, route) {
  return page.evaluate((hash) => {
    location.hash = hash;
  }, `#/${route}`);
}
